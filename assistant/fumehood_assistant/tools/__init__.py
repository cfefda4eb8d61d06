"""The tools that an assistant can be given."""
