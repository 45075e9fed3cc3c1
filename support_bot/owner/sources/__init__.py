"""Where orders and help articles come from, as an owner brings them in from the browser."""
