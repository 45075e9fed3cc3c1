"""Cards of returns that were asked for before the upgrade."""

from django.core.management import call_command

from support_bot.models import Turn
from tests.test_migrating_links import before

__all__ = ["before"]  # A fixture.


def test_a_card_names_its_return_unless_it_could_be_another(before):
    customer = before("orders.Customer").objects.create(id="lin")
    chat = before("support_bot.Conversation").objects.create(customer=customer)
    asked = {}
    for seq, (number, count) in enumerate([("A1", 1), ("A2", 2)]):
        order = customer.orders.create(number=number, number_key=number, total=0)
        for _ in range(count):
            asked[number] = order.returns.create(kind="return", items=[], conversation_id=chat.pk)
        chat.turns.create(seq=seq, card={"kind": "receipt", "title": f"Return · {number}"})
    call_command("migrate", verbosity=0)

    assert [turn.card.get("return_id") for turn in Turn.objects.all()] == [asked["A1"].pk, None]
