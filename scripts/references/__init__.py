"""Generates the references: `make references`."""
