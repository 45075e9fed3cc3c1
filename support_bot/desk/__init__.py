"""What staff do: the inbox, actions on orders, returns, the team and figures."""
