"""A confirmed change's life: sending it, its refunds and its outcome."""
