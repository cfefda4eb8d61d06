"""Postgres: queries and numbered migrations."""
