"""The two merge policies: `three_way` for a file, and `shop_wins` for a connected shop."""
