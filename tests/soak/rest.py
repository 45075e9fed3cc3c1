"""Waits, once the faults have ended, until nothing is left to do. Only then can an answer be called lost."""

import time

from tests.soak.faults import LEASE_SECONDS

SECONDS_TO_REST = 90
UNFINISHED = """
    SELECT 'run ' || id FROM support_bot_run WHERE finished_at IS NULL
    UNION ALL SELECT concat_ws(' ', change, 'for', customer_id, 'is', status, reason) FROM orders_shopwrite
        WHERE status NOT IN ('done', 'refused')
    UNION ALL SELECT 'report ' || id FROM orders_return WHERE status = 'requested'
    UNION ALL SELECT concat_ws(' ', kind, subject, 'is', status, error) FROM orders_delivery WHERE status <> 'delivered'
    UNION ALL SELECT 'turns for ' || address FROM support_bot_conversation
        WHERE channel <> 'web' AND relayed_seq < last_seq
    UNION ALL SELECT concat_ws(' ', 'message of', address, 'is', status, reason) FROM support_bot_channelmessage
        WHERE status NOT IN ('sent', 'received')
"""


def come_to_rest(world, customers):
    """Returns what is still unfinished."""
    deadline = time.monotonic() + SECONDS_TO_REST
    while True:
        skip_the_waits(world.stack)
        held = {
            row[0] for row in world.stack.sql("SELECT address FROM support_bot_channelmessage WHERE status = 'held'")
        }
        for customer in customers:
            if customer.channel.openid in held:
                customer.channel.open_the_menu()
        time.sleep(2)
        unfinished = [row[0] for row in world.stack.sql(UNFINISHED)]
        if not unfinished or time.monotonic() > deadline:
            return unfinished


def skip_the_waits(stack):
    """A write that got no answer waits for minutes, and so does a failed mail. No lease is cut short."""
    after_any_lease = f"now() + interval '{LEASE_SECONDS + 3} seconds'"
    stack.sql(f"UPDATE orders_delivery SET due_at = now() WHERE status = 'pending' AND due_at > {after_any_lease}")
    stack.sql("UPDATE orders_shopwrite SET in_flight_until = now() WHERE in_flight_until > now()")
