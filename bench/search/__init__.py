"""Measures search: `python -m bench.search --help`."""
