"""Finds each value of an answer in the text that it was read from. No model takes part."""
