"""The cases that a replay plays: tried chats that the owner saved, and what customers have asked lately."""

from django.db.models import Prefetch
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from support_bot.evaluation.case import Case
from support_bot.evaluation.expected import Expected
from support_bot.evaluation.rehearsal import Rehearsal
from support_bot.models import Author, Conversation, ReplayedCase, SavedCase, Turn
from support_bot.tools.registry import TOOLS

MAX_SAVED_CASES = 100
MESSAGES_OF_A_CONVERSATION = 3
CONVERSATIONS_SEARCHED = 200


def save_case(rehearsal: Rehearsal, *, name: str, says: list[str], never: list[str], same_steps: bool) -> SavedCase:
    messages = [exchange["message"] for exchange in rehearsal.exchanges if not exchange["error"]]
    if not messages:
        raise Refused(_("This chat has no answered message to save."))
    if SavedCase.objects.count() >= MAX_SAVED_CASES:
        raise Refused(_("There can be at most %(count)d saved cases.") % {"count": MAX_SAVED_CASES})
    expected = Expected(says=list(says), never=never, handoff=None)
    if same_steps:
        expected.calls = [{"tool": tool} for tool in tools_used(rehearsal)]
        expected.handoff = rehearsal.was_handed_off
    case = case_of(name, rehearsal.customer_id, messages, expected)
    return SavedCase.objects.create(case=case, customer_id=rehearsal.customer_id)


def tools_used(rehearsal: Rehearsal) -> list[str]:
    """Without those that only basic mode has."""
    called = [call["tool"] for exchange in rehearsal.exchanges for call in exchange["calls"]]
    return [tool for tool in dict.fromkeys(called) if tool in TOOLS]


def case_of(name: str, customer_id: str | None, messages: list[str], expected: Expected) -> dict[str, object]:
    case = Case(
        id=name, customer=customer_id, visitor=not customer_id, messages=messages, cards="ignore", expected=expected
    )
    return case.model_dump(mode="json", exclude_defaults=True)


def saved_cases() -> list[ReplayedCase]:
    return [ReplayedCase(case=saved.case, customer_id=saved.customer_id) for saved in SavedCase.objects.all()]


def recent_questions(count: int) -> list[ReplayedCase]:
    """How the latest conversations began. Later messages answer what was said then, and would make little sense."""
    written = Turn.objects.filter(author=Author.CUSTOMER, withheld=False, unreadable=False).exclude(text="")
    openings = Prefetch("turns", written[:MESSAGES_OF_A_CONVERSATION], to_attr="opening")
    latest = Conversation.objects.with_shoppers().filter(last_seq__gt=0).order_by("-created_at")
    found: dict[tuple[str | None, ...], ReplayedCase] = {}
    for conversation in latest.prefetch_related(openings)[:CONVERSATIONS_SEARCHED]:
        customer_id = conversation.customer_id
        messages = [turn.text for turn in conversation.opening if turn.text.strip()]  # type: ignore[attr-defined]
        if messages and len(found) < count:
            name = Truncator(" ".join(messages[0].split())).chars(80)
            case = case_of(name, customer_id, messages, Expected(handoff=None))
            question = ReplayedCase(case=case, customer_id=customer_id, conversation=conversation)
            found.setdefault((customer_id, *messages), question)
    return list(found.values())
