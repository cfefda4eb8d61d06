"""The index: building it, and finding passages, rows and pages in it."""
