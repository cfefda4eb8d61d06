# The models behind the gateway, in LiteLLM's format. docs/models.md has more providers.
#
# `os.environ/NAME` takes a value from the environment or .env, and only the gateway receives it.
# An entry is left out until its variables are set. A key must list a model (agents.yaml) to use it.
model_list:
  # An offline fake, with a pretend price in USD per million tokens, and a known way of counting them.
  - model_name: mock-model
    litellm_params:
      model: openai/mock-model
      api_base: os.environ/FUMEHOOD_MOCK_URL
    model_info: {input_price: 1, output_price: 2, bytes_per_token: 4, preamble_tokens: 0}

  - model_name: mock-embed
    litellm_params:
      model: openai/mock-embed
      api_base: os.environ/FUMEHOOD_MOCK_URL
    model_info: {input_price: 0.02, output_price: 0, mode: embedding}

  # Any OpenAI-compatible endpoint. The key is optional; so are the prices, where LiteLLM knows them.
  - model_name: external
    litellm_params:
      model: os.environ/EXTERNAL_MODEL
      custom_llm_provider: openai
      api_base: os.environ/EXTERNAL_BASE_URL
      api_key: os.environ/EXTERNAL_API_KEY
    model_info:
      input_price: os.environ/EXTERNAL_INPUT_PRICE
      output_price: os.environ/EXTERNAL_OUTPUT_PRICE

  - model_name: openai
    litellm_params:
      model: openai/gpt-5.4-mini
      api_key: os.environ/OPENAI_API_KEY

  - model_name: anthropic
    litellm_params:
      model: anthropic/claude-haiku-4-5
      api_key: os.environ/ANTHROPIC_API_KEY

  # For the index: set EMBEDDING_MODEL to one of these. See docs/search.md.
  - model_name: openai-embed
    litellm_params:
      model: openai/text-embedding-3-small
      api_key: os.environ/OPENAI_API_KEY
    model_info: {mode: embedding}

  - model_name: external-embed
    litellm_params:
      model: os.environ/EXTERNAL_EMBED_MODEL
      custom_llm_provider: openai
      api_base: os.environ/EXTERNAL_EMBED_BASE_URL
      api_key: os.environ/EXTERNAL_EMBED_API_KEY
    model_info: {input_price: os.environ/EXTERNAL_EMBED_PRICE, output_price: 0, mode: embedding}

# MCP servers whose tools reach outside: see docs/outside-tools.md. A key must list a tool (agents.yaml) to use it.
mcp_servers:
  # Off until `fumehood fetch --allow HOST` has set these two and runs.
  fetch:
    url: os.environ/FETCH_URL
    auth_type: bearer_token
    auth_value: os.environ/FETCH_TOKEN
