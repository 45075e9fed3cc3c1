"""Guidance and procedures as plain values, and their limits."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

from django.utils.text import slugify
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.common.text import storable

# Guidance and each procedure's `when` are sent with every request. Steps must fit in one tool result.
MAX_GUIDANCE_LENGTH = 10_000
MAX_PROCEDURES = 50
MAX_NAME_LENGTH = 60
MAX_WHEN_LENGTH = 300
MAX_STEPS_LENGTH = 6000


@dataclass(frozen=True)
class Procedure:
    name: str
    when: str
    steps: str

    @property
    def digest(self) -> str:
        return digest_of(asdict(self))


@dataclass(frozen=True)
class Teaching:
    """`version` is `None` for the draft, and before anything is published."""

    version: int | None = None
    guidance: str = ""
    procedures: tuple[Procedure, ...] = ()

    @property
    def digest(self) -> str:
        """The same for the same words, whatever the version."""
        return digest_of([self.guidance, *map(asdict, self.procedures)])

    def procedure(self, name: str) -> Procedure | None:
        return next((each for each in self.procedures if each.name == name), None)

    def with_procedures(self, procedures: Iterable[Procedure]) -> "Teaching":
        """Each takes the place of any that has its name."""
        by_name = {each.name: each for each in (*self.procedures, *procedures)}
        if len(by_name) > MAX_PROCEDURES:
            raise Refused(_("There can be at most %(count)d procedures.") % {"count": MAX_PROCEDURES})
        return replace(self, procedures=tuple(by_name[name] for name in sorted(by_name)))

    def without_procedure(self, name: str) -> "Teaching":
        return replace(self, procedures=tuple(each for each in self.procedures if each.name != name))


UNTAUGHT = Teaching()


def digest_of(value: object) -> str:
    """A form carries this, to show what its writer had before them."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def tidy(text: str) -> str:
    """The same words from a browser and from a file are the same text."""
    return "\n".join(storable(text).splitlines()).strip()


def name_from(text: str) -> str:
    return slugify(text, allow_unicode=True)


def make_guidance(text: str) -> str:
    guidance = tidy(text)
    if len(guidance) > MAX_GUIDANCE_LENGTH:
        message = _("Guidance can be at most %(count)d characters long. Move what is seldom needed into procedures.")
        raise Refused(message % {"count": MAX_GUIDANCE_LENGTH})
    return guidance


def make_procedure(name: str, when: str, steps: str) -> Procedure:
    procedure = Procedure(name_from(name), " ".join(tidy(when).split()), tidy(steps))
    if not 0 < len(procedure.name) <= MAX_NAME_LENGTH:
        raise Refused(_("A procedure needs a name of 1 to %(count)d letters or digits.") % {"count": MAX_NAME_LENGTH})
    if not 0 < len(procedure.when) <= MAX_WHEN_LENGTH:
        message = _("A procedure must say when it applies, in at most %(count)d characters.")
        raise Refused(message % {"count": MAX_WHEN_LENGTH})
    if not 0 < len(procedure.steps) <= MAX_STEPS_LENGTH:
        raise Refused(_("A procedure needs steps, of at most %(count)d characters.") % {"count": MAX_STEPS_LENGTH})
    return procedure
