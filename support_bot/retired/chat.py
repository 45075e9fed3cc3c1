from collections.abc import Mapping
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from orders.changes.base import Actor
from orders.errors import NotFound
from orders.models import Customer
from support_bot.chat import cards, polling, proposals
from support_bot.chat.conversations import send_message
from support_bot.models import Conversation, Identity, Mode, Proposal, Turn
from support_bot.web.middleware import View


class Caller(Identity):
    def __new__(cls, customer_id: str | None = None, staff: User | None = None) -> "Caller":
        # With neither it is nobody, who owns nothing.
        caller = super().__new__(cls, *(Identity.staff(staff.pk) if staff else Identity.customer(customer_id or "")))
        vars(caller).update(customer_id=customer_id, staff=staff)
        return caller

    def owns(self, customer_id: str | None, owner_id: int | None) -> bool:
        return self in (("customer", customer_id), ("staff", str(owner_id)))

    @property
    def conversations(self) -> QuerySet[Conversation]:
        return Conversation.objects.of(self)


def no_such_conversation() -> NotFound:
    return NotFound(_("There is no such conversation."))


def read(caller: Identity, conversation_id: UUID, after: int | None, before: int | None) -> dict[str, object]:
    state = polling.read_state(caller, conversation_id, after, before)
    draft, waiting = state.draft(), state.mode == Mode.STAFF and not state.has_assignee
    return state._asdict() | {
        "busy": bool(state.run),
        "draft": draft.text,
        "activity": draft.activity,
        "waiting": waiting,
    }


def pace(state: Mapping[str, object], *, may_wait: bool) -> int:
    if state["draft"]:
        return polling.STREAMING_MS
    if state["busy"]:
        return 0 if may_wait else polling.WAITING_MS
    return polling.WITH_STAFF_MS if state["mode"] == Mode.STAFF else polling.IDLE_MS


def turns_between(conversation_id: UUID, after: int, last: int) -> list[polling.TurnData]:
    turns = Turn.objects.filter(conversation=conversation_id, seq__gt=after, seq__lte=last)
    return [turn_data(turn) for turn in turns.select_related("action")]


def turn_data(turn: Turn) -> polling.TurnData:
    return polling.as_data(turn, *((turn.action.tool, turn.action.status) if turn.action else ("", "")))


def fast_poll(get_response: View) -> View:
    """The view answers every poll, so this middleware only passes requests on."""
    return get_response


def decide(action: Proposal, *, confirm: bool) -> Proposal:
    return proposals.decide_proposal(action, confirm=confirm)


def carry_out(customer: Customer, conversation: Conversation, action: Proposal) -> None:
    proposals.apply_proposal(customer, conversation, action, Actor.customer(conversation.pk))


def settle(conversation: Conversation, action: Proposal, status: Proposal.Status, outcome: str) -> None:
    proposals.close_proposal(conversation, action, status, outcome)


def proposal_card(action: Proposal) -> cards.Card:
    return cards.card_of_proposal(action)


def post_message(*, conversation: Conversation, text: str, client_id: UUID) -> Turn:
    return send_message(caller=conversation.identity, conversation_id=conversation.pk, text=text, client_id=client_id)
