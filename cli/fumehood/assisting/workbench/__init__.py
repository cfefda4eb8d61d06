"""The host's part in a built-in tool: it lends the items, runs the box, and keeps what is to be saved."""
