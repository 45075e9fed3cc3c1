"""Finds and locks the row that each of a connected shop's records belongs in, and hands the merge to the writer."""
