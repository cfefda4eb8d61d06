"""Run LLM agents over a folder of files that nobody trusts."""
