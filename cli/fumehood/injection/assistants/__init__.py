"""The suite for assistants: hostile content reaches a model that has tools, and nobody approves."""
