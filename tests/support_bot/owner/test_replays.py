from decimal import Decimal

import pytest
from django.db.models.functions import Now

from orders.models import Customer
from support_bot.evaluation import replays
from support_bot.models import Replay, ReplayedCase, SavedCase
from support_bot.personal_data.erasure import erase_customer
from support_bot.personal_data.export import export_customer
from support_bot.teaching.content import Teaching
from support_bot.teaching.editing import publish, store_draft
from tests.dump import dump_tables, tables_holding
from tests.helpers import Chat, Staff
from tests.standin import Step
from tests.support_bot.owner.test_trying import Tried, changed_since

PAGE = "/admin/teach/replay/"


@pytest.fixture
def owner(shop):
    return Staff("olga", "Owner")


def save_case(name, *messages, customer="lin", **expected):
    case = {"id": name, "customer": customer, "messages": messages, "expected": {"handoff": None} | expected}
    SavedCase.objects.create(case=case, customer_id=customer)


def start(owner, max_spend=5):
    owner.client.post(PAGE, {"max_spend": max_spend})
    return Replay.objects.first()


def finish(owner, replay):
    while Replay.objects.running().exists():
        replays.play_next_case(replay.pk)
    return owner.client.get(f"{PAGE}{replay.pk}/")


def test_both_versions_answer_and_the_page_shows_what_changed(owner, model):
    Chat("omar").say("Do you <b>match</b> prices?")
    save_case("Parcel", "Where is A2024?", calls=[{"tool": "track_shipment"}])
    publish(lambda latest: Teaching(guidance="Old rule."))
    store_draft(Teaching(guidance="New rule."))
    model.requests.clear()
    before = dump_tables()

    overview = owner.client.get(PAGE).context
    assert (overview["answers"], overview["questions"]) == (4, 1) and overview["price"] > 0
    assert not model.requests

    replay = start(owner)
    store_draft(Teaching(guidance="Later rule."))
    model.will_call("track_shipment", order_number="A2024")
    model.will(Step("In Shenzhen."), Step(calls=[("hand_off", {"summary": "A parcel"})]))
    replays.play_next_case(replay.pk)
    assert owner.client.get(f"{PAGE}{replay.pk}/progress/").json()["played"] == 1
    page = finish(owner, replay)

    assert ["New rule." in str(request["system"]) for request in model.requests] == [False, False, True, False, True]
    assert "Old rule." in str(model.requests[0]["system"])
    for words in ("Finished", "Now fails", "Now fetches a person", "+ hand_off", "− track_shipment", "No difference"):
        assert words in page.text
    assert "has changed since" in page.text and "<b>match" not in page.text
    costs = page.context["published"]["cost"], page.context["draft"]["cost"]
    assert costs[0] > costs[1] and page.context["replay"].cost == pytest.approx(sum(costs))
    tables = {"replay", "replayedcase", "trialspend", "teachingdraft"}
    assert changed_since(before) - {"sqlite_sequence"} == {f"support_bot_{name}" for name in tables}


def test_the_same_question_is_replayed_once_and_only_the_opening_of_a_chat(owner):
    for _ in range(2):
        Chat("lin").say("Hello")
    chat = Chat("omar")
    for text in ("Hi", "Hey", "Hello", "Thanks"):
        chat.say(text)
    replay = start(owner)
    assert [row.case["messages"] for row in replay.cases.all()] == [["Hi", "Hey", "Hello"], ["Hello"]]
    assert "No difference" in finish(owner, replay).text


def test_stop_ends_it_before_the_next_message(owner, model):
    save_case("Long", "One", "Two")
    replay = start(owner)
    model.will(Step("Yes.", before=lambda: owner.client.post(f"{PAGE}{replay.pk}/stop/")))
    assert finish(owner, replay).context["replay"].status == "stopped"
    assert len(model.requests) == 1


@pytest.mark.parametrize(("max_spend", "per_day"), [(0.01, None), (5, Decimal("0.01"))])
def test_it_stops_at_its_own_limit_and_at_the_days(owner, model, settings, max_spend, per_day):
    settings.SUPPORT_SPEND_PER_DAY, settings.SUPPORT_PRICES = per_day, {settings.SUPPORT_MODEL: {"input": 10}}
    save_case("Long", "One", "Two")
    assert finish(owner, start(owner, max_spend)).context["replay"].status == "at_limit"
    assert len(model.requests) == 1


@pytest.mark.parametrize("max_spend", ["", "nan", "0", "lots"])
def test_a_bad_limit_starts_nothing(owner, model, max_spend):
    save_case("One", "Hello")
    assert start(owner, max_spend) is None


def test_a_replay_whose_worker_died_ends_and_another_can_start(owner, model):
    save_case("One", "Hello")
    replay = start(owner)
    assert start(owner) == replay, "only one runs at a time"
    Replay.objects.update(alive_until=Now())
    replays.play_next_case(replay.pk)
    assert not model.requests
    assert "Interrupted" in owner.client.get(f"{PAGE}{replay.pk}/").text
    assert start(owner) != replay


def test_a_failing_model_or_a_tool_that_has_gone_fails_only_that_case(owner, model):
    save_case("Gone", "Hello", calls=[{"tool": "get_warranty"}])
    save_case("Two", "Hello", "Again")
    model.will(Step(fault=401))
    page = finish(owner, start(owner))
    assert page.context["replay"].status == "done"
    assert (page.context["published"]["failed"], page.context["draft"]["failed"]) == (2, 1)


def test_erasing_a_customer_erases_their_words_in_cases_and_replays(owner):
    Chat("lin").say("My secret is rhubarb")
    Chat("omar").say("Mine is custard")
    for customer, text in (("lin", "A quince please"), ("", "I am lin@example.com")):
        tried = Tried(owner, customer)
        tried.say(text)
        tried.save()
    finish(owner, start(owner))
    lin = Customer.objects.get(pk="lin")
    assert "quince" in export_customer(lin) and ReplayedCase.objects.count() == 4

    erase_customer(lin)
    assert not tables_holding("rhubarb", "quince", "lin@example.com")
    assert ReplayedCase.objects.get().customer_id == "omar"


def test_a_customer_erased_while_their_case_is_played_stays_erased(owner, model):
    save_case("One", "My secret is rhubarb")
    model.will(Step("Rhubarb?", before=lambda: erase_customer(Customer.objects.get(pk="lin"))))
    assert finish(owner, start(owner)).context["replay"].status == "done"
    assert not tables_holding("rhubarb")
