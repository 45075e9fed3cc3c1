"""Whatever the model does, and whenever the customer writes or the worker dies, every request is a valid one."""

import random
from contextlib import suppress

import pytest
from django.db.models.functions import Now

from support_bot.assistant.answering import work_on
from support_bot.chat.runs import Lease, unfinished_runs
from support_bot.models import Run
from tests.helpers import work
from tests.standin import Step


@pytest.mark.parametrize("seed", range(6))
def test_every_call_is_paired_with_its_result(chat, model, monkeypatch, seed):
    dice = random.Random(seed)
    calls = [("get_order", {"order_number": "A2024"}), ("list_orders", {}), ("nonsense", {}), ("get_order", {})]
    write = Lease.write

    def write_or_die(lease, **fields):
        if dice.random() < 0.15:
            raise SystemExit
        write(lease, **fields)

    for _ in range(25):
        step = Step(dice.choice(["", "Words."]), dice.choices(calls, k=dice.randrange(3)))
        step.stop = dice.choice(["", "", "", "", "max_tokens", "refusal", "pause_turn", "end_turn"])
        model.will(step)
    with monkeypatch.context() as patch:
        patch.setattr(Lease, "write", write_or_die)
        while model.steps:
            chat.send("Hello again")
            unfinished_runs().update(due_at=Now(), claims=0)
            with suppress(SystemExit):
                work_on(unfinished_runs().get().pk)
    work()

    assert not model.flaws
    assert chat.turns[-1]["author"] == "assistant"
    assert not Run.objects.filter(finished_at=None).exists()
