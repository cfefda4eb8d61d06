"""Reads the YAML files of a lab."""
