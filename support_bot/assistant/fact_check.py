"""Checks a reply: what it says was done against the records, and its numbers against what the model was given."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from django.conf import settings
from django.db.models import Q, Subquery
from django.utils import translation
from django.utils.translation import gettext as _

from orders.common.text import fold
from support_bot.assistant.claim_records import Falsehood, Records
from support_bot.assistant.claim_words import HANDS_OVER, NAMES_A_TASK, Deed
from support_bot.assistant.claims import Claim, claims_in
from support_bot.assistant.history import History
from support_bot.llm.protocol import Block, Mark, Message, notice_block, text_block
from support_bot.models import Author, Conversation

ANSWER_WITHHELD = "Your answer was not shown, as it says that something was done which the records do not show."
REMARK_WITHHELD = "Your calls ran, but your words beside them were not shown, as the records do not bear them out."
ADVICE = "Say only what is so. A change is made only when the customer confirms the card that its tool shows."
QUOTED_LENGTH = 300


@dataclass(frozen=True)
class Verdict:
    falsehoods: tuple[Falsehood, ...] = ()
    # Such a claim is never false, as the transfer is simply made.
    promises_a_person: bool = False

    @property
    def is_false(self) -> bool:
        return bool(self.falsehoods)

    def facts(self) -> str:
        return " ".join(dict.fromkeys(fact for falsehood in self.falsehoods for fact in falsehood.facts))

    def notice_of_answer(self) -> Block:
        return notice_block(f"{ANSWER_WITHHELD} The records say: {self.facts()}\nAnswer again. {ADVICE}")

    def notice_of_remark(self) -> Block:
        return notice_block(f"{REMARK_WITHHELD} Before those calls, the records said: {self.facts()}\n{ADVICE}")

    def true_state(self) -> str:
        return _("%(facts)s You can ask for a person at any time.") % {"facts": self.facts()}

    def flag(self) -> str:
        said = " ".join(dict.fromkeys(falsehood.claim.sentence for falsehood in self.falsehoods))
        with translation.override(settings.LANGUAGE_CODE):
            message = _("“%(claim)s” The model kept to this false claim, so the customer got the true state instead.")
            return message % {"claim": said[:QUOTED_LENGTH]}


NO_CLAIM = Verdict()


def check_reply(reply: Message, conversation: Conversation, history: History) -> Verdict:
    text = reply.text
    claims = claims_in(text)
    if any(map(tells_of_a_task, claims)) and has_left_a_task(reply, conversation, history):
        claims = [claim for claim in claims if not tells_of_a_task(claim)]
    about_orders = [claim for claim in claims if claim.deed != Deed.TRANSFERRED]
    falsehoods = Records(conversation, text, history).falsehoods_among(about_orders) if about_orders else []
    return Verdict(tuple(falsehoods), promises_a_person=len(about_orders) < len(claims))


def tells_of_a_task(claim: Claim) -> bool:
    if claim.deed == Deed.TRANSFERRED:
        return not re.search(HANDS_OVER, claim.clause)
    return bool(re.search(NAMES_A_TASK, claim.clause))


def has_left_a_task(reply: Message, conversation: Conversation, history: History) -> bool:
    """In this answer, or one that is still open or has only just been done. "I have told the team" is then true."""
    if any(call.name == "ask_staff" for call in reply.calls):
        return True
    exchange = history.latest_exchange()
    asked = {call.id for message in exchange for call in message.calls if call.name == "ask_staff"}
    if any(block["tool_use_id"] in asked and not block.get("is_error") for each in exchange for block in each.results):
        return True
    last_spoke = conversation.turns.filter(author=Author.ASSISTANT).order_by("-seq").values("created_at")[:1]
    return conversation.tasks.filter(Q(done_at=None) | Q(done_at__gt=Subquery(last_spoke))).exists()


def withheld_among(messages: list[Message]) -> Iterator[str]:
    """What the model wrote that was found false."""
    for position, message in enumerate(messages):
        if message.marks & {Mark.ANSWER_WITHHELD, Mark.REMARK_WITHHELD}:
            yield next(earlier.text for earlier in messages[position::-1] if earlier.role == "assistant")


# Numbers that the model was never given. They flag a reply for staff to review, and block nothing.

MAX_CODES = 200  # Each is a search through the whole history.
# Bounded, or a long run of digits would be read to its end from each of them.
WHOLE = r"\d[\d,]{0,24}"
NUMBER = rf"{WHOLE}(?:\.\d{{1,12}})?"
CURRENCY = r"(?:[$¥€£]|\b(?:usd|cny|rmb|eur|gbp|jpy|hkd|cad|aud))"
UNIT = r"(?:[元块€]|[美欧港日]元|(?:usd|cny|rmb|eur|gbp|yuan|dollars?|euros?)\b)"
AMOUNT = re.compile(
    rf"{CURRENCY}\s?({NUMBER})|({NUMBER})\s?{UNIT}|(?<![\d.])({WHOLE}\.\d\d)(?!\d|\.\d|\s?kg|%)", re.ASCII
)
CODE = re.compile(
    r"""
    (?:\#|(?:order|tracking)\ (?:number\ |no\.\ )?(?:is\ )?|(?:订单|单号)[:\s是为]*)(\d{4,})\b
    | \b\d?[a-z]{1,4}-?\d{3,}(?:-?[a-z0-9]+)*
    | \b\d{7,}\w*
    """,
    re.ASCII | re.VERBOSE,
)
DATE = re.compile(r"\d{4}-\d\d-\d\d(?:t[\d:+-]+)?")


def unsupported_numbers(reply: str, messages: list[Message], guidance: str = "") -> list[str]:
    """Order numbers, tracking numbers and amounts that no tool result, customer message, notice or guidance holds."""
    text = fold(reply).replace("*", "")
    amounts = [match[1] or match[2] or match[3] for match in AMOUNT.finditer(text)]
    codes = list(dict.fromkeys(codes_in(text)))[:MAX_CODES]
    if not amounts and not codes:
        return []
    blocks = [block for message in messages if message.role == "user" for block in message.content]
    blocks.append(text_block(guidance))
    everything = fold(" ".join(map(words_in, blocks)))
    # An error may only be repeating a number that the model made up.
    facts = fold(" ".join(words_in(block) for block in blocks if not block.get("is_error")))
    everything = CODE.sub(" ", DATE.sub(" ", everything))  # The 25 of a date is no ground for $25.
    known = {
        as_decimal(number)
        for pattern in (NUMBER, r"\d+(?:\.\d+)?")
        for number in re.findall(pattern, everything, re.ASCII)
    }
    claims = [code for code in codes if not re.search(rf"(?<!\d){re.escape(code.lower())}(?!\d)", facts)]
    return list(dict.fromkeys(claims + [amount.rstrip(",") for amount in amounts if as_decimal(amount) not in known]))


def words_in(block: Block) -> str:
    if block["type"] == "tool_result":
        return block["content"]
    return block["text"] if block["type"] == "text" else ""


def codes_in(folded: str) -> list[str]:
    return [(match[1] or match[0]).upper() for match in CODE.finditer(AMOUNT.sub(" ", folded))]


def as_decimal(number: str) -> Decimal:
    return Decimal(number.replace(",", ""))
