"""What the assistants remember of each user, between threads."""
