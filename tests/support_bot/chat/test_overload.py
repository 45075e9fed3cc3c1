"""A customer who has seen nothing comes before one who is already reading."""

import threading

import pytest
from django.db import connection

from orders.common.database import release_connection
from support_bot.lib.workload import BUSY_FROM, Workload, workload
from support_bot.models import Run
from tests.helpers import in_parallel, work
from tests.services import wait_for
from tests.standin import Step


@pytest.fixture
def busy(monkeypatch):
    """A process that stays busy until the test says otherwise."""
    overloaded = Workload()
    overloaded.add(BUSY_FROM)
    monkeypatch.setattr("support_bot.chat.streaming.workload", overloaded)
    monkeypatch.setattr("support_bot.lib.workload.MAX_SECONDS", 600)
    return overloaded


def test_first_words_wait_for_nothing_and_the_rest_for_a_lull(chat, model, busy):
    model.will_call("list_orders")
    model.will(Step("Here are your orders."))
    chat.send("What have I bought?")

    def watch():
        wait_for(lambda: busy.lull._waiters)
        state = chat.poll()
        busy.add(-1)
        return state

    state, _ = in_parallel(watch, work)
    assert (state["busy"], state["draft"].strip()) == (True, "Here")
    assert chat.poll()["turns"][-1]["text"] == "Here are your orders."


def test_a_reader_is_not_kept_waiting_for_ever(chat, model, busy, monkeypatch):
    monkeypatch.setattr("support_bot.lib.workload.MAX_SECONDS", 0.01)
    model.will(Step("Here it is."))
    chat.send("Hello")
    work()
    assert Run.objects.get().finished_at


def test_a_lull_lets_every_reader_go_on(busy):
    readers = [threading.Thread(target=busy.give_way, daemon=True) for _ in range(5)]
    for reader in readers:
        reader.start()
    wait_for(lambda: len(busy.lull._waiters) == 5)
    busy.add(-1)
    assert wait_for(lambda: not any(reader.is_alive() for reader in readers))


@pytest.mark.skipif(connection.vendor != "postgresql", reason="Only the pool's connections are counted.")
def test_a_thread_is_at_work_while_it_holds_a_connection(transactional_db):
    release_connection()
    before = workload.at_work
    Run.objects.exists()
    Run.objects.exists()
    assert workload.at_work == before + 1
    release_connection()
    release_connection()
    assert workload.at_work == before
