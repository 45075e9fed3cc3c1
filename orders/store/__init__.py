"""The shop format, and storing it."""
