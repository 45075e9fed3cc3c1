from orders.admin import catalogue, connection, customers, orders, outbox

__all__ = ["catalogue", "connection", "customers", "orders", "outbox"]
