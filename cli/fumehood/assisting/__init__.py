"""The host's side of the assistant zone."""
