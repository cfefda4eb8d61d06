"""What the host and the assistant zone say to each other. A run imports none of it."""
