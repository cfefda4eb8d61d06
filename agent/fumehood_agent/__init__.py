"""The one-shot job: classify each item, route it to a specialist, write its record."""
