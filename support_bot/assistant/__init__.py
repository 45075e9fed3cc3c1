"""The tool-use loop, and what it runs on. Start with loop.py."""
