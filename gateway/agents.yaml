# Virtual keys: who may use which models and tools, and for how many USD. docs/keys.md lists every limit.
# Each key's secret is generated into .env, under the name in `env`. `fumehood keys` shows the spend.
keys:
  pipeline:
    env: AGENT_GATEWAY_KEY
    models: [mock-model, mock-embed, external, openai, anthropic]
    max_budget: 20
    budget_duration: 1d

  cli:
    env: CLI_GATEWAY_KEY
    models: [mock-model, mock-embed, external, openai, anthropic]
    tools: []
    max_budget: 5
    budget_duration: 1d

  # Pays for the index, search and the assistants.
  assistant:
    env: ASSISTANT_GATEWAY_KEY
    models: [mock-model, mock-embed, external, external-embed, openai, openai-embed, anthropic]
    tools: []  # outside tools, such as [fetch-fetch]: see docs/outside-tools.md
    max_budget: 10
    budget_duration: 1d

  # Runs out of money partway through the samples: try `fumehood run --key intern --refresh`.
  intern:
    env: INTERN_GATEWAY_KEY
    models: [mock-model]
    max_budget: 0.001
    budget_duration: 1d
