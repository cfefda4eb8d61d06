"""The parts of `fumehood connect`."""
