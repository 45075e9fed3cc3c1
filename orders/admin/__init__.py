from orders.admin import catalogue, conflicts, connection, customers, discounts, orders, outbox

__all__ = ["catalogue", "conflicts", "connection", "customers", "discounts", "orders", "outbox"]
