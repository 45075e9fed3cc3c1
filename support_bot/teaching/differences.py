"""What differs between two versions, line by line."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from support_bot.teaching.content import Procedure, Teaching


class Line(NamedTuple):
    kind: Literal["same", "added", "removed"]
    text: str


@dataclass(frozen=True)
class Difference:
    name: str  # A procedure's, or empty for the guidance.
    kind: Literal["added", "changed", "removed"]
    when: list[Line]
    text: list[Line]


NO_PROCEDURE = Procedure("", "", "")


def differences(old: Teaching, new: Teaching) -> list[Difference]:
    found = []
    if old.guidance != new.guidance:
        found.append(Difference("", "changed", [], compare(old.guidance, new.guidance)))
    for name in sorted({each.name for each in set(old.procedures) ^ set(new.procedures)}):
        before, after = old.procedure(name) or NO_PROCEDURE, new.procedure(name) or NO_PROCEDURE
        when, steps = compare(before.when, after.when), compare(before.steps, after.steps)
        if before is NO_PROCEDURE:
            found.append(Difference(name, "added", when, steps))
        else:
            found.append(Difference(name, "removed" if after is NO_PROCEDURE else "changed", when, steps))
    return found


def compare(old: str, new: str) -> list[Line]:
    before, after = old.splitlines(), new.splitlines()
    lines = []
    for change, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if change == "equal":
            lines += [Line("same", text) for text in after[new_start:new_end]]
        else:
            lines += [Line("removed", text) for text in before[old_start:old_end]]
            lines += [Line("added", text) for text in after[new_start:new_end]]
    return lines
