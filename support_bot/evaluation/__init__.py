"""Runs cases through the real loop, and grades them by code. See docs/run/evaluation.md."""
