"""Reads the fields that a pipeline declares out of one item, and checks them against its text."""
