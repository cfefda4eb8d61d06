# yaml-language-server: $schema=../../../assistant/assistants.schema.json
assistants:
  helper:
    prompt: Help the user with the shop's invoices. Use what you remember of them.
    tools: [search]
    memory: [episodic, observational]
