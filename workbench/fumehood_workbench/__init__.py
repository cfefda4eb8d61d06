"""The workbench zone: the built-in tools of assistants, each call in a fresh box."""
