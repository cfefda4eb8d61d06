"""Answers a question from the files, with citations that code has checked."""
