"""A module per verb. Each defines `command`, and keeps its heavy imports inside it."""
