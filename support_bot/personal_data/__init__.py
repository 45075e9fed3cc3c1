"""Exporting and erasing a person, and sweeping away files that belong to nobody."""
