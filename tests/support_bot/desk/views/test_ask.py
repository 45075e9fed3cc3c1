import json
from datetime import timedelta

import pytest

from orders.reports import days_of, start_of
from orders.store.importer import import_shop
from tests.samples import order
from tests.standin import Step


class TestAskAboutTheShop:
    def test_top_customers_go_by_the_shops_month_and_keep_currencies_apart(self, boss, model):
        start = start_of(days_of("last_month")[0])
        inside, outside = start.isoformat(), (start - timedelta(seconds=1)).isoformat()
        orders = [order("L1", placed_at=inside), order("L2", placed_at=inside, currency="USD")]
        orders += [order("O1", customer="omar", placed_at=inside), order("O2", customer="omar", placed_at=outside)]
        import_shop({"orders": orders})
        model.will(Step(calls=[("top_customers", {"period": "last_month", "by": by}) for by in ("orders", "spend")]))

        boss.ask().say("Who were the top three customers last month?")

        by_orders, by_spend = (json.loads(result["content"])["rows"] for result in model.results)
        assert [(row["name"], row["orders"]) for row in by_orders] == [("Lin", 2), ("Omar", 1)]
        assert [(row["currency"], row["amount"]) for row in by_spend] == [("CNY", "211.00")] * 2 + [("USD", "211.00")]

    def test_a_customer_is_not_offered_these_tools_and_cannot_run_them(self, chat, model):
        model.will_call("look_up_order", order_number="B2025")
        chat.say("Look it up")
        assert "look_up_order" not in json.dumps(model.requests[0]["tools"])
        assert "There is no tool" in model.results[0]["content"]

    def test_the_permission_is_checked_on_every_call(self, boss, model):
        model.will(Step(calls=[("look_up_order", {"order_number": "B2025"})], before=boss.user.groups.clear))
        chat = boss.ask()
        with pytest.raises(KeyError):
            chat.say("Look it up")
        assert "no longer" in model.results[0]["content"]

    def test_chats_are_private_and_reports_run_from_buttons(self, boss, admin_client):
        chat = boss.ask()
        for tool in ("late_parcels", "sales_summary"):
            chat.post("reports", {"tool": tool, "input": {}})
        assert chat.cards[0]["rows"][0][0] == "A2024"
        assert "B2025" in chat.say("b2025")
        assert boss.queue() == []
        assert admin_client.get(f"{chat.path}/turns").status_code == boss.screen(chat).status_code == 404
