from collections.abc import Sequence
from typing import Literal

from orders.common.errors import Refused

Topic = Literal["encoding", "currency", "status", "dates", "meaning"]


class OpenQuestion(Refused):
    """The file leaves something open. A command asks for it with a flag, and a page with a field."""

    def __init__(self, message: object, topic: Topic, *, subject: str = "", choices: Sequence[str] = ()) -> None:
        super().__init__(str(message))
        # The subject of "meaning" is a status that is the shop's own.
        self.topic, self.subject, self.choices = topic, subject, choices
