"""The HTTP and WebSocket interface that `fumehood serve` runs."""
