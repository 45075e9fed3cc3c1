"""Running the product: processes, the sweeper, health, metrics and checks."""
