"""The owner's pages in admin."""
