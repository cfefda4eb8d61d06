"""One run, from the host: the request, its plan, the agent's events and what the user is shown."""
