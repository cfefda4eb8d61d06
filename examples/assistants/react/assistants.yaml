# yaml-language-server: $schema=../../../assistant/assistants.schema.json
assistants:
  clerk:
    type: react
    prompt: Answer questions about our invoices from the files, and name the file for each fact.
    tools: [search, read_item]
    skills: [payments.md]
    sharpen: true
