"""A real worker is killed while WooCommerce is paying a refund."""

import threading

from tests.services import wait_for
from tests.shops.woocommerce import KETTLE, WooShop
from tests.stack import RemoteChat, Stack


def test_a_worker_killed_during_a_refund_pays_it_once():
    paid, killed = threading.Event(), threading.Event()

    def hold_the_answer(request):
        if request.method == "POST" and request.path.endswith("refunds"):
            paid.set()
            return killed.wait(60)
        return False

    with WooShop() as woo, Stack(**woo.settings, SUPPORT_AUTO_REFUND_UP_TO="200") as stack:
        # Under half of the order, so that WooCommerce would have room to pay it twice.
        woo.place(1, {KETTLE: 2})
        woo.after = hold_the_answer
        worker = stack.start_worker()
        stack.start_web()
        wait_for(lambda: stack.sql("SELECT 1 FROM orders_order"), seconds=60)
        chat = RemoteChat(stack, "8")
        proposal = {"tool": "remove_order_items", "input": {"order_number": "1", "skus": ["KETTLE"]}}
        action = chat.call("POST", "/actions", proposal)
        stack.call("POST", f"/api/v1/actions/{action['id']}/confirm", {}, chat.headers)
        assert paid.wait(60)
        stack.stop(worker)
        killed.set()
        # Stands in for the time until the dead worker's claims run out.
        stack.sql("UPDATE orders_delivery SET due_at = now()")
        stack.sql("UPDATE orders_shopwrite SET in_flight_until = now()")
        stack.start_worker()
        wait_for(lambda: stack.sql("SELECT status FROM orders_shopwrite") == [("done",), ("done",)], seconds=60)
        assert woo.paid_back == ["64.35"]
