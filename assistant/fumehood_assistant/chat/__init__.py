"""Conversations with assistants. docs/assistants.md and docs/approvals.md describe them."""
