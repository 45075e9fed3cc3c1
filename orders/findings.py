from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """An error is a part that does not work. A warning is something that a live shop would miss."""

    level: Literal["ok", "warning", "error"]
    text: str
    advice: str = ""
