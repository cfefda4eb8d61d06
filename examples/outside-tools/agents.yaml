# For gateway/agents.yaml. An assistant takes one of these with `key:`, and lists the tools that it wants.
keys:
  researcher:
    env: RESEARCHER_GATEWAY_KEY
    models: [mock-model, mock-embed, external, openai, anthropic]
    tools: [web-search, fetch-fetch, database-query]
    max_budget: 5
    budget_duration: 1d

  on_call:
    env: ON_CALL_GATEWAY_KEY
    models: [mock-model, mock-embed, external, openai, anthropic]
    tools: [ssh-report, containers-*, mail-send]
    max_budget: 5
    budget_duration: 1d
