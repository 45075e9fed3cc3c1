from orders.admin import catalogue, conflicts, connection, customers, orders, outbox

__all__ = ["catalogue", "conflicts", "connection", "customers", "orders", "outbox"]
