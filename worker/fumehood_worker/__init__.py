"""A worker: takes batches from the queue, and hands them to a confined agent with its own sandbox."""
