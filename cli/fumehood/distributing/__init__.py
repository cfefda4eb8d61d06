"""Runs that are spread over workers."""
