"""The fence, at each kind of checkpoint."""

import pytest
from django.db.models import F

from support_bot.assistant.answering import work_on
from support_bot.models import ModelMessage, Proposal, Run, Turn
from tests.standin import Step

REPLIES = {
    "an answer": {"text": "It has shipped."},
    "a look-up": {"calls": [("get_order", {"order_number": "A2024"})]},
    "a proposal": {"calls": [("cancel_order", {"order_number": "A2025"})]},
    "a false claim": {"text": "I have cancelled order A2025."},
    "a refusal": {"stop": "refusal"},
}


@pytest.mark.parametrize("reply", REPLIES)
def test_a_worker_that_was_taken_over_stores_nothing(chat, model, reply):
    model.will(Step(**REPLIES[reply], midway=lambda: Run.objects.update(attempt=F("attempt") + 1)))
    chat.send("Please see to my order.")
    work_on(Run.objects.get().pk)

    assert len(model.requests) == 1
    assert list(Turn.objects.values_list("author", "withheld")) == [("customer", False)]
    assert (ModelMessage.objects.count(), Proposal.objects.count(), Run.objects.get().finished_at) == (0, 0, None)
