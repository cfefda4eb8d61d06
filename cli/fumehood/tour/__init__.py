"""A lesson in five steps. Each runs real commands in a scratch lab, and confirms what it says."""
