"""What the shop's owner does: setting it up."""
