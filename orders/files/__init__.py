"""Reading orders from JSON and spreadsheets."""
