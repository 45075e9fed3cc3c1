"""A trial of `evaluate`: a stored conversation on a fresh copy of the shop, where cards can be confirmed."""

import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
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
from support_bot.evaluation.budget import Budget, SharedBudget
from support_bot.evaluation.case import Case
from support_bot.evaluation.customer import PlayedCustomer
from support_bot.evaluation.trial import Grade, Trial, words_of
from support_bot.help.index import save_article
from support_bot.llm import has_model
from support_bot.llm.protocol import Message, ModelError
from support_bot.models import Article, Identity, ModelCall, Proposal, Turn, Visitor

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


def run_trial(case: Case, *, shop: str, customer_model: str, catch_up: Callable[[], None]) -> Outcome:
    assert settings.SUPPORT_EVALUATION, "this overwrites the database"
    unplug()
    connection.close()
    shutil.copyfile(shop, settings.DATABASES["default"]["NAME"])
    catch_up()  # With the settings and the teaching that are stored in that file.
    set_up(case)
    for position, article in enumerate(case.articles):
        save_article(Article(slug=f"extra-{position}", title=article.title, body=article.body))
    trial, started = StoredTrial(case, SharedBudget.of_this_process, customer_model), time.monotonic()
    grade = trial.run()
    seconds, rounds = time.monotonic() - started, ModelCall.objects.filter(seq__gt=0, error="").count()
    return Outcome(case.id, grade.failures, trial.charged, seconds, rounds, trial.transcript(), grade.finished)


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


class StoredTrial(Trial):
    def __init__(self, case: Case, budget: Budget, customer_model: str) -> None:
        super().__init__(case, budget)
        caller = Identity.customer(case.customer) if case.customer else Identity.visitor(Visitor.objects.create().pk)
        self.conversation = start_conversation(caller=caller, language="en")
        self.player = PlayedCustomer(case.brief, customer_model, self.conversation) if case.brief else None
        self.before = self.records()

    def run(self) -> Grade:
        try:
            return super().run()
        except ModelError as error:
            return Grade([_("The customer's model failed: %(error)s") % {"error": error}, *self.grade()], finished=True)

    def messages(self) -> Iterable[str]:
        return self.played_messages(self.player) if self.player else self.case.messages

    def played_messages(self, player: PlayedCustomer) -> Iterator[str]:
        said: list[str] = []
        while len(said) < MAX_PLAYED_MESSAGES and not self.was_handed_off():
            text = player.next_message(self.as_seen())
            if not text or said[-2:] == [text, text]:
                return
            said.append(text)
            yield text

    def send(self, text: str) -> None:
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

    def grade(self) -> Iterator[str]:
        if has_model() and ModelCall.objects.filter(provider=BasicModel.provider).exists():
            error = ModelCall.objects.exclude(error="").values_list("error", flat=True).last()
            yield _("The model failed, and basic mode answered: %(error)s") % {"error": error or "-"}
        yield from super().grade()
        yield from grading.grade_state(self.case.expected, self.before, self.records())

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

    def turns(self) -> list[Turn]:
        return list(self.conversation.turns.all())

    def history(self) -> list[Message]:
        return [message_in(row) for row in self.conversation.model_messages.all()]

    def cost(self) -> float:
        return float(ModelCall.objects.aggregate(all=Sum("cost", default=0))["all"])

    def as_seen(self) -> str:
        return "\n".join(f"{turn.author}: {words_of(turn)}" for turn in self.conversation.turns.all())

    def transcript(self) -> list[TranscriptLine]:
        entries = [(turn.created_at, turn.author, words_of(turn)) for turn in self.conversation.turns.all()]
        entries += [
            (c.created_at, "tool", f"{c.tool} {c.input} → {c.result}") for c in self.conversation.toolcall_set.all()
        ]
        return [{"author": author, "text": text} for _at, author, text in sorted(entries)]
