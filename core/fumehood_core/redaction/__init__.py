"""Finds personal data in text, and swaps it for placeholders. Only those who redact import this."""
