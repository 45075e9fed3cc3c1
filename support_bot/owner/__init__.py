"""What the shop's owner does: setting the assistant up, teaching it and trying it."""
