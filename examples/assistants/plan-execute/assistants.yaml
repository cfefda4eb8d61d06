# yaml-language-server: $schema=../../../assistant/assistants.schema.json
assistants:
  analyst:
    type: plan_execute
    prompt: Answer questions that span several invoices. Leave all arithmetic to query_table.
    tools: [search, query_table]
    limits: {steps: 5, replans: 1}
