"""Tools for working on fumehood."""
