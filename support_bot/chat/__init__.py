"""Conversations: storing a message, owing an answer, polling for it, and proposals."""
