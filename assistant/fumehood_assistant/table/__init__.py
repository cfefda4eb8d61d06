"""Typed, read-only queries over the table. No model writes SQL or code, or does the arithmetic."""
