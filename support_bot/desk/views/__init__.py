"""The desk's pages, and the routes that its scripts call."""
