"""The LiteLLM proxy: models and tools behind virtual keys."""
