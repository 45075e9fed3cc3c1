import pytest
from django.core.cache import caches
from django.db.models.functions import Now
from redis import RedisError

from support_bot.chat.runs import Lease, LeaseLost
from support_bot.chat.streaming import StreamWriter
from support_bot.models import Run
from tests.standin import Step


@pytest.fixture
def reply(chat):
    chat.send("Hello there")
    return StreamWriter(Lease.claim(Run.objects.get().pk))


def test_first_words_show_at_once_and_cost_no_query(chat, reply, django_assert_num_queries):
    with django_assert_num_queries(0):
        reply.add(" ")
        reply.add("Here")
    assert chat.poll()["draft"] == " Here"


def test_a_worker_that_was_taken_over_shows_nothing_and_stops_once_it_knows(chat, reply):
    Run.objects.update(due_at=Now())
    Lease.claim(Run.objects.get().pk)
    reply.add("Stale")
    assert chat.poll()["draft"] == ""

    with pytest.raises(LeaseLost):
        reply.lease.write(failures=0)
    with pytest.raises(LeaseLost):
        reply.add(" words")


def test_a_remark_shows_once_and_the_activity_stays_until_the_answer_begins(chat, model):
    seen = []
    model.will(Step("Let me look.", [("list_orders", {})]), Step(before=lambda: seen.append(chat.poll())))
    chat.say("Hello there")

    (state,) = seen
    assert (state["turns"][-1]["text"], state["draft"]) == ("Let me look.", "")
    assert state["activity"] == "Looking through your orders…"


def test_the_words_of_a_failed_model_are_gone_when_the_next_one_starts(chat, model, settings):
    settings.SUPPORT_FALLBACK_MODEL, seen = "spare", []
    failing = Step("Half", fault="error")
    model.will(*[failing] * 5, Step("Whole.", before=lambda: seen.append(chat.poll()["draft"])))
    assert (chat.say("Hello there"), seen) == ("Whole.", [""])


def test_without_the_cache_a_reply_arrives_whole(chat, model, monkeypatch):
    def fail(*args):
        raise RedisError

    for method in ("get", "set", "add"):
        monkeypatch.setattr(type(caches["default"]), method, fail)
    model.will(Step("Here it is.", midway=lambda: chat.poll()))
    assert chat.say("Hello there") == "Here it is."
