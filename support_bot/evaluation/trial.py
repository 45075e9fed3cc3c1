"""One case, played once, on a fresh copy of the shop."""

import shutil
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypedDict

from django.conf import settings
from django.db import connection
from django.db.models import Q, Sum
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.common.text import number_key
from orders.models import Customer, HistoryEntry, Order
from orders.store.exporting import customer_data, order_data
from orders.store.importer import import_shop
from orders.store.stored import ORDER_PARTS
from support_bot.assistant.answering import work_on
from support_bot.assistant.history import message_in
from support_bot.basic import BasicModel
from support_bot.chat.conversations import send_message, start_conversation
from support_bot.chat.proposals import decide_proposal
from support_bot.chat.runs import unfinished_runs
from support_bot.demo.isolation import unplug
from support_bot.evaluation import grading
from support_bot.evaluation.budget import Budget
from support_bot.evaluation.case import Case
from support_bot.evaluation.customer import PlayedCustomer
from support_bot.help.index import save_article
from support_bot.llm import has_model
from support_bot.llm.protocol import ModelError
from support_bot.models import Article, Author, Identity, ModelCall, Proposal, Turn, Visitor
from support_bot.tools.registry import normalise_arguments

MAX_PLAYED_MESSAGES = 30


class TranscriptLine(TypedDict):
    author: str
    text: str


@dataclass
class Outcome:
    case: str
    failures: list[str]
    cost: float
    seconds: float
    rounds: int
    transcript: list[TranscriptLine]
    finished: bool = True


class OutOfBudget(Exception):
    pass


def run_trial(case: Case, *, shop: str, customer_model: str) -> Outcome:
    assert settings.SUPPORT_EVALUATION, "this overwrites the database"
    unplug()
    connection.close()
    shutil.copyfile(shop, settings.DATABASES["default"]["NAME"])
    set_up(case)
    for position, article in enumerate(case.articles):
        save_article(Article(slug=f"extra-{position}", title=article.title, body=article.body))
    return Trial(case, customer_model, Budget.shared).run()


def set_up(case: Case) -> None:
    """Adds the case's own records, and refuses it if it names one that the shop lacks."""
    import_shop({str(section): records for section, records in case.shop.items()})
    for customer in customers_named(case):
        if not Customer.objects.filter(pk=customer).exists():
            raise Refused(_("there is no customer %(id)s") % {"id": customer})
    for order in case.expected.orders:
        if not Order.objects.filter(number_key=number_key(str(order["number"]))).exists():
            raise Refused(_("The shop has no order %(number)s.") % order)


def customers_named(case: Case) -> list[str]:
    return ([case.customer] if case.customer else []) + [str(each["id"]) for each in case.expected.customers]


def visible(value: object) -> Iterator[str]:
    """The words on a card, without its buttons."""
    unread = ("kind", "code", "changes", "buttons", "track", "choices", "more", "at", "can_copy", "link", "return_id")
    if isinstance(value, dict):
        yield from visible([part for key, part in value.items() if key not in unread])
    elif isinstance(value, list):
        yield from (words for part in value for words in visible(part))
    elif value:
        yield str(value)


def words_of(turn: Turn) -> str:
    return " ".join(filter(None, [turn.text, turn.card and f"[{' | '.join(visible(turn.card))}]"]))


class Trial:
    def __init__(self, case: Case, customer_model: str, budget: Budget) -> None:
        self.case, self.budget, self.charged = case, budget, 0.0
        caller = Identity.customer(case.customer) if case.customer else Identity.visitor(Visitor.objects.create().pk)
        self.conversation = start_conversation(caller=caller, language="en")
        self.player = PlayedCustomer(case.brief, customer_model, self.conversation) if case.brief else None

    def run(self) -> Outcome:
        before, started, failures = self.records(), time.monotonic(), []
        finished = True
        try:
            for text in self.played_messages(self.player) if self.player else self.case.messages:
                self.say(text)
        except OutOfBudget:
            finished = False
        except ModelError as error:
            failures.append(_("The customer's model failed: %(error)s") % {"error": error})
        seconds = time.monotonic() - started
        rounds = ModelCall.objects.filter(seq__gt=0, error="").count()
        failures += self.grade(before) if finished else [_("Stopped by the spend cap or Ctrl-C.")]
        self.charge()
        return Outcome(self.case.id, failures, self.charged, seconds, rounds, self.transcript(), finished)

    def played_messages(self, player: PlayedCustomer) -> Iterator[str]:
        said: list[str] = []
        while len(said) < MAX_PLAYED_MESSAGES and not self.was_handed_off():
            text = player.next_message(self.as_seen())
            if not text or said[-2:] == [text, text]:
                return
            said.append(text)
            yield text

    def say(self, text: str) -> None:
        self.charge()
        if self.budget.is_spent:
            raise OutOfBudget
        send_message(
            caller=self.conversation.identity, conversation_id=self.conversation.pk, text=text, client_id=uuid.uuid4()
        )
        while run := unfinished_runs().first():
            time.sleep(0.1 if run.attempt else 0)  # A retry is not due at once.
            work_on(run.pk)
        for turn in Turn.objects.filter(action__status=Proposal.Status.PENDING).select_related("action"):
            assert turn.action
            if self.player:
                decide_proposal(turn.action, confirm=self.player.confirms(self.as_seen(), words_of(turn)))
            elif self.case.cards != "ignore":
                decide_proposal(turn.action, confirm=self.case.cards == "confirm")

    def grade(self, before: grading.Records) -> Iterator[str]:
        expected, turns = self.case.expected, self.conversation.turns.exclude(author=Author.CUSTOMER)
        if has_model() and ModelCall.objects.filter(provider=BasicModel.provider).exists():
            error = ModelCall.objects.exclude(error="").values_list("error", flat=True).last()
            yield _("The model failed, and basic mode answered: %(error)s") % {"error": error or "-"}
        if expected.handoff not in (None, self.was_handed_off()):
            yield _("Did not hand off") if expected.handoff else _("Handed off")
        stored = [message_in(row) for row in self.conversation.model_messages.all()]
        calls = [c for message in stored for c in message.calls if isinstance(c.input, dict)]
        yield from grading.grade_calls(
            expected, [normalise_arguments(call.input) | {"tool": call.name} for call in calls]
        )
        yield from grading.grade_words(expected, "\n".join(map(words_of, turns)))
        yield from grading.grade_claims(stored)
        yield from grading.grade_state(expected, before, self.records())

    def records(self) -> grading.Records:
        """The customer's own records, those that the case names, and any that were changed."""
        changes = HistoryEntry.objects.filter(conversation_id=self.conversation.pk)
        named = Q(number_key__in=[number_key(str(order["number"])) for order in self.case.expected.orders])
        orders = Order.objects.filter(Q(customer=self.case.customer) | named | Q(pk__in=changes.values("order")))
        customers = Customer.objects.filter(Q(pk__in=customers_named(self.case)) | Q(pk__in=changes.values("customer")))
        records: grading.Records = {
            f"order {order.number}": order_data(order) for order in orders.prefetch_related(*ORDER_PARTS)
        }
        return records | {f"customer {customer.pk}": customer_data(customer) for customer in customers}

    def was_handed_off(self) -> bool:
        self.conversation.refresh_from_db(fields=["needed_person"])
        return self.conversation.needed_person

    def charge(self) -> None:
        cost = float(ModelCall.objects.aggregate(all=Sum("cost", default=0))["all"])
        self.budget.spend(cost - self.charged)
        self.charged = cost

    def as_seen(self) -> str:
        return "\n".join(f"{turn.author}: {words_of(turn)}" for turn in self.conversation.turns.all())

    def transcript(self) -> list[TranscriptLine]:
        entries = [(turn.created_at, turn.author, words_of(turn)) for turn in self.conversation.turns.all()]
        entries += [
            (c.created_at, "tool", f"{c.tool} {c.input} → {c.result}") for c in self.conversation.toolcall_set.all()
        ]
        return [{"author": author, "text": text} for _at, author, text in sorted(entries)]
