from collections.abc import Mapping
from dataclasses import dataclass, field

from django.utils.functional import Promise

from orders.common.settings.kinds import TEXT, Kind


@dataclass(frozen=True)
class Setting:
    name: str
    label: Promise
    # One or two plain sentences, for the form and the docs.
    help: Promise | str = ""
    kind: Kind[object] = TEXT
    default: str = ""
    choices: Mapping[str, Promise | str] = field(default_factory=dict)
    # For a number, the most that can be stored. Far more would overflow a date, a time-out or an amount.
    most: int = 10**12
    # Stored encrypted, and never shown again.
    is_secret: bool = False
    # For a secret, the settings that say where it goes. It is forgotten when one of them changes.
    sent_to: tuple[str, ...] = ()
    # For a secret that the owner must invent, its shape. The form offers one with 32 random signs in place of {}.
    generated: str = ""
    # It is the URL of a server that we connect to. Do that inside `destinations.guarding`.
    is_destination: bool = False
    # Few shops need it, so the form folds it away.
    is_advanced: bool = False


@dataclass(frozen=True)
class Section:
    name: str
    title: Promise
    # The page of the manual that says more, from docs/.
    manual: str
    settings: tuple[Setting, ...]
