"""The starting points that `fumehood new` writes."""
