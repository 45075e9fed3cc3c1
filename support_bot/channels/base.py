"""What a channel is. It says who a sender is, which conversation their message goes on with, and sends an answer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.core.files.uploadedfile import UploadedFile
from django.utils.functional import Promise

from orders.common.findings import Finding
from orders.common.registry import Registry
from orders.models import Customer
from support_bot.mail import BACKOFF_SECONDS
from support_bot.models import Attachment, ChannelMessage, Conversation


@dataclass(frozen=True, kw_only=True)
class Incoming:
    id: str  # The channel's own. A message that comes again with the same ID and sender is stored once.
    sender: str  # The address that the answer will go to.
    text: str
    is_unreadable: bool = False  # The text only names what came, such as a voice message.
    subject: str = ""
    files: Sequence[UploadedFile] = ()
    original: bytes = b""  # As it came, for staff to open.
    for_staff: str = ""  # Why a person must answer it, and not the assistant.
    details: dict[str, str | list[str]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Answer:
    """A message's turns, written out in the conversation's language."""

    message: ChannelMessage
    conversation: Conversation
    text: str
    words: str  # The beginning of the text, up to its cards.
    html: str
    files: Sequence[Attachment] = ()
    is_automatic: bool  # No person wrote or approved it.


class Held(Exception):
    """The channel will take no more for this customer until they write again."""


class Channel(ABC):
    name: str
    label: Promise | str
    # Whether anyone can write under another's address, as with e-mail.
    can_be_forged = False
    # Whether a new question starts a new conversation. Then a message in an old one is a reply to whoever spoke last.
    has_threads = False
    # How many of one sender's messages the assistant answers, besides the chat's own limits. They end a robot's loop.
    answers_per_hour: int | None = None
    answers_per_day: int | None = None
    # That of a new conversation, until its text shows another. By default the shop's.
    language = ""
    # The seconds to wait after each failure to send. When they are used up, so are the tries.
    backoff: Sequence[int] = BACKOFF_SECONDS

    @abstractmethod
    def customers_at(self, address: str) -> list[Customer]:
        """Whose address it is, by the shop's data. Unless that is exactly one customer, the sender is a visitor."""

    @abstractmethod
    def send(self, answer: Answer) -> None:
        """Raise `NotDelivered` or `Held` if it does not go. A crash can cause a second call for the same answer."""

    def conversation_for(self, incoming: Incoming) -> Conversation | None:
        """The one that this message continues. By default each sender has a single conversation."""
        earlier = ChannelMessage.objects.filter(channel=self.name, address=incoming.sender, conversation__isnull=False)
        latest = earlier.order_by("-pk").first()
        return latest.conversation if latest else None

    def waits_for_staff(self) -> bool:
        """Whether the assistant's answers are drafts, which staff must send."""
        return False

    def is_set_up(self) -> bool:
        return True

    def diagnose(self) -> Iterable[Finding]:
        """Try the connection, for `doctor`. A channel that is not set up finds nothing."""
        return ()


CHANNELS: Registry[Channel] = Registry()
