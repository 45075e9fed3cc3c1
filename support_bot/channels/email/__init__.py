"""E-mail as a channel: reading what comes in, and answering in its thread."""
