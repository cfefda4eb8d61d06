"""The host's side of `fumehood serve`: the port, the workers and fresh indexes."""
