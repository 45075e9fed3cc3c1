from orders.admin import catalogue, customers, orders, outbox

__all__ = ["catalogue", "customers", "orders", "outbox"]
