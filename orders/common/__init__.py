"""What both apps stand on. Nothing here knows a table."""
