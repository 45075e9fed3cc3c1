"""What staff do: handoff, returns, notifications, opening hours, roles and figures."""
