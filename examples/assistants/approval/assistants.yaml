# yaml-language-server: $schema=../../../assistant/assistants.schema.json
assistants:
  clerk:
    prompt: Check invoices, and save a note when you are asked to.
    tools: [search, read_item, save_file]
