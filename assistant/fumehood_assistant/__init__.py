"""The assistant zone: search and chat over what was processed. A run never loads it."""
