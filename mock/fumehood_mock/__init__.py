"""An offline, deterministic, OpenAI-compatible model."""
