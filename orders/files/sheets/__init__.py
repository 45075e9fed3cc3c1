"""Reads the CSV and xlsx exports of shop systems into the shop format."""
