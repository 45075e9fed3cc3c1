"""The guided set-up. Each step is one module here, and `steps.py` puts them in order."""
