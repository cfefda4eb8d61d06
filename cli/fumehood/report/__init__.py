"""`report/index.html`: one page that needs no network, and in which text from a file is only text."""
