import json
from datetime import date, timedelta
from decimal import Decimal

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from django.db import transaction
from django.utils import timezone
from pydantic import ConfigDict, Field

from orders.changes import CHANGES
from orders.changes.base import OrderChange
from orders.changes.before_shipping import CancelOrder
from orders.changes.ledger import Ledger
from orders.common.errors import Refused
from orders.models import Customer, HistoryEntry, Order
from orders.writes.writing import begin
from support_bot.chat.proposals import expire_proposals
from support_bot.models import Proposal, ToolCall
from support_bot.plugins import Actor
from support_bot.testing import installed

ENGRAVING = """
@register_change
class Engrave(OrderChange):
    "Propose an engraving."
    name, label, done, statuses = "engrave", "Engrave", "Order %(number)s is 100% engraved.", ("paid",)
    labels = {"size": "Height"}
    size: int = Field(ge=1, le=9)
    font: Literal["serif", "sans"] | None = None
    by: date = date(2030, 1, 1)
    gold: bool = False
    extras: list[str] = []

    def plan(self, order):
        return {"details": {"size": self.size, "by": self.by, "gold": self.gold}}
"""


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    def install(source):
        imports = "from datetime import date\nfrom typing import *\nfrom support_bot.plugins import *\n"
        (tmp_path / "extras.py").write_text(imports + source)
        monkeypatch.syspath_prepend(tmp_path)
        return installed("extras")

    return install


def history_page(client, number):
    client.force_login(User.objects.create_superuser("boss"))
    return client.get(f"/admin/orders/order/{Order.objects.get(number=number).pk}/change/").text


def test_a_change_brings_its_own_button_form_card_and_history(plugin, chat, client):
    with plugin(ENGRAVING):
        form = chat.client.get("/api/v1/forms?tool=engrave&order_number=A2025").json()
        assert [(f["name"], f["kind"], f["label"], f["limits"]) for f in form["_fields"]] == [
            ("size", "number", "Height", {"min": 1, "max": 9}),
            ("font", "choice", "Font", {}),
            ("by", "date", "By", {}),
            ("gold", "yes_no", "Gold", {}),
        ]
        assert [choice["id"] for choice in form["font"]] == [None, "serif", "sans"]

        chat.change("engrave", order_number="A2025", size=3)

        assert chat.said("system")[-1] == "Order A2025 is 100% engraved."
        assert {"tool": "engrave", "label": "Engrave"} in chat.cards[-2]["changes"]
        assert {"label": "Gold", "value": "No"} in chat.cards[-1]["facts"]
        assert "<strong>Engrave</strong><br>Height: 3<br>By: 2030-01-01" in history_page(client, "A2025")


def test_a_form_that_cannot_ask_for_a_required_argument_says_so(plugin, chat):
    with plugin(ENGRAVING.replace("list[str] = []", "list[str]")):
        assert "has no form" in chat.client.get("/api/v1/forms?tool=engrave&order_number=A2025").text


@pytest.mark.parametrize("ending", ["refused", "declined", "expired"])
def test_what_a_removed_plugin_left_behind_still_opens(plugin, chat, client, ending):
    with plugin(ENGRAVING):
        chat.change("engrave", order_number="A2025", size=3)
        pending = chat.propose("engrave", order_number="A2025", size=4)
    if ending == "expired":
        Proposal.objects.update(expires_at=timezone.now() - timedelta(1))
        expire_proposals()

    assert chat.decide(pending, "decline" if ending == "declined" else "confirm")["status"] == ending
    assert chat.cards[-1]["title"] == "engrave · A2025"
    assert "Size: 3" in history_page(client, "A2025")


def test_the_built_in_forms_keep_their_keys(chat):
    def form(tool, number):
        return chat.client.get(f"/api/v1/forms?tool={tool}&order_number={number}").json()

    assert form("cancel_order", "A2025")["reason"] == ""
    assert form("change_default_address", "")["address"].keys() >= {"current", "countries"}
    assert [method["id"] for method in form("request_return", "A2023")["payment_method"]] == ["wallet", "gift"]
    assert "wallet" not in [method["id"] for method in form("change_order_payment", "A2025")["payment_method"]]
    assert "white" in [choice["id"] for choice in form("request_exchange", "A2023")["swaps"][0]["choices"]]
    assert "white" not in [choice["id"] for choice in form("change_order_items", "A2025")["swaps"][0]["choices"]]


def test_deciding_writes_nothing_and_carrying_out_names_the_actor(shop):
    change, customer, actor = CancelOrder(order_number="A2025"), Customer.objects.get(pk="lin"), Actor.staff("mei")
    with transaction.atomic():
        decision = change.decide(customer, change.check(customer, actor=actor), actor)
        assert (Order.objects.get(number="A2025").status, HistoryEntry.objects.count()) == ("paid", 0)
        begin(decision)
    assert (Order.objects.get(number="A2025").status, HistoryEntry.objects.get().actor) == ("cancelled", "staff:mei")


def test_a_carrier_is_asked_before_the_built_in_ones(plugin, chat, model, settings, client):
    settings.EASYPOST_API_KEY, settings.EASYPOST_URL = "key", model.url
    source = """
from django.utils.timezone import now

class Bicycle(Carrier):
    name = "bicycle"
    def covers(self, parcel):
        return True
    def look_up(self, parcel, remote_id):
        return News(tracking_number=parcel.tracking_number, as_of=now(), events=[event(now(), "Depot", "Pedalling")])

register_carrier(Bicycle())
"""
    model.will_call("track_shipment", order_number="A2024")
    with plugin(source):
        chat.say("Where is it?")
        assert client.post("/api/v1/carriers/bicycle").status_code == 401
    assert "Pedalling" in json.dumps(chat.cards)


def test_a_provider_answers(plugin, chat, settings):
    source = """
class Parrot:
    provider = "parrot"
    def __init__(self, name, effort):
        self.name = name
    def reply(self, prompt, on_text):
        return Reply(Message("assistant", [text_block(f"I am {self.name}.")]), "end_turn")

register_provider("parrot", Parrot)
"""
    settings.SUPPORT_PROVIDER, settings.SUPPORT_MODEL = "parrot", "Polly"
    with plugin(source):
        assert chat.say("Who are you?") == "I am Polly."


def test_a_tool_can_hand_its_connection_back_before_it_waits(plugin, chat, model):
    source = """
from django.db import connection

@tool(activity="Asking the depot")
def ask_depot(context: Context, args: Record) -> Result:
    "Ask the depot."
    selectors.get_order(customer=context.customer, number="A2024")
    release_connection()
    return Result({"is_holding": connection.connection is not None})
"""
    model.will_call("ask_depot")
    with plugin(source):
        chat.say("Is it at the depot?")
    assert json.loads(ToolCall.objects.get().result) == {"is_holding": False}


TOOL = "class In(Record): x: %s\n@tool(activity='')\ndef %s(context: Context, args: In): ..."


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import not_there", "ModuleNotFoundError: No module named 'not_there'"),
        ("def", "SyntaxError"),
        (TOOL % ("int", "get_order"), "get_order is already taken"),
        (TOOL % ("int", "cancel_order"), "cancel_order is already taken"),
        (TOOL % ("Callable", "odd"), "Cannot generate a JsonSchema"),
        ("@tool(activity='')\ndef odd(context, arguments): ...", "odd needs a parameter called args"),
        (ENGRAVING.replace('"engrave"', '"get_order"'), "get_order is already taken"),
        (ENGRAVING.replace('"engrave"', '"accept_return"'), "accept_return is already taken"),
        (ENGRAVING.replace('"engrave"', '"two words"'), "two words must be at most 40"),
        (ENGRAVING.replace("done,", "_done,").replace("def plan", "def plot"), "Engrave must define done, plan"),
        ("class Other(Carrier): name = 'easypost'\nregister_carrier(Other())", "easypost is already taken"),
        ("register_provider('OpenAI', print)", "openai is already taken"),
        ("register_kind(Kind('webhook', '', print, []))", "webhook is already taken"),
    ],
)
def test_a_faulty_plugin_is_named_in_one_line(plugin, source, words):
    with pytest.raises(ImproperlyConfigured, match=f"^SUPPORT_PLUGINS: extras: .*{words}.*$"), plugin(source):
        pass


def test_a_change_can_depend_on_who_makes_it(shop):
    class ByStaffAlone(CancelOrder):
        def permit(self, terms, actor):
            if actor == Actor.customer():
                raise Refused("Staff only.")

    change, customer = ByStaffAlone(order_number="A2025"), Customer.objects.get(pk="lin")
    assert change.check(customer, actor=Actor.staff("mei")).order_number == "A2025"
    with pytest.raises(Refused, match="Staff only"):
        change.check(customer)


class ExtendWarranty(OrderChange):
    model_config = ConfigDict(strict=True)
    name = "extend_warranty"
    label = "Extend warranty"
    done = "Extended."
    statuses = ("delivered",)

    start: date
    years: int = Field(gt=0, lt=4)

    def plan(self, order):
        ledger = Ledger(order)
        return {"details": {"covers": ["lid", "seal"]}, "movements": ledger.settlement(Decimal(9), ledger.choose(None))}

    def write(self, order, terms, actor):
        Ledger(order).write(terms.movements)


def test_a_paid_change_with_strict_arguments_is_refused_in_its_own_name_and_carried_out(chat, monkeypatch):
    monkeypatch.setitem(CHANGES, "extend_warranty", ExtendWarranty)
    arguments = {"start": "2026-01-01", "years": 2}
    refusal = chat.propose("extend_warranty", order_number="A2025", **arguments).json()["detail"]
    assert refusal == "“Extend warranty” is not possible for order A2025 as it stands (Being prepared)."
    assert ExtendWarranty.form(None, None)["years"].limits == {"min": 1, "max": 3}

    chat.change("extend_warranty", order_number="A2023", **arguments)
    assert {"label": "Covers", "value": "lid, seal"} in chat.cards[0]["facts"]
    assert Order.objects.get(number="A2023").payments.last().amount == 9
