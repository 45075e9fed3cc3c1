"""The verdict on a reply's claims, and what the model, the customer and staff are told of a false one."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from support_bot.assistant.claim_records import Falsehood, Records
from support_bot.assistant.claim_words import Deed
from support_bot.assistant.claims import claims_in
from support_bot.assistant.history import History
from support_bot.llm.protocol import Block, Message, Model, notice_block
from support_bot.models import Conversation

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
        if not self.is_false:
            return ""
        said = " ".join(dict.fromkeys(falsehood.claim.sentence for falsehood in self.falsehoods))
        with translation.override(settings.LANGUAGE_CODE):
            message = _("“%(claim)s” The model kept to this false claim, so the customer got the true state instead.")
            return message % {"claim": said[:QUOTED_LENGTH]}


NO_CLAIM = Verdict()


def check_reply(text: str, conversation: Conversation, history: History, model: Model) -> Verdict:
    # Basic mode only repeats records and articles, and staff ask about the whole shop's orders.
    if model.provider == "basic" or conversation.identity.kind == "staff" or not (claims := claims_in(text)):
        return NO_CLAIM
    about_orders = [claim for claim in claims if claim.deed != Deed.TRANSFERRED]
    falsehoods = Records(conversation, text, history).falsehoods_among(about_orders) if about_orders else []
    return Verdict(tuple(falsehoods), promises_a_person=len(about_orders) < len(claims))


def was_corrected(history: History) -> bool:
    """Read from the stored history, so that a worker which takes over does not grant a second try."""
    return any(is_notice(message, ANSWER_WITHHELD) for message in history.latest_exchange())


def withheld_among(messages: list[Message]) -> Iterator[str]:
    """What the model wrote that was found false."""
    for position, message in enumerate(messages):
        if is_notice(message, ANSWER_WITHHELD) or is_notice(message, REMARK_WITHHELD):
            yield next(earlier.text for earlier in messages[position::-1] if earlier.role == "assistant")


def is_notice(message: Message, opening: str) -> bool:
    return message.role == "user" and message.text.startswith(f"<shop_notice>\n{opening}")
