import re
from pathlib import Path

import pytest

from support_bot.desk.roles import ROLES, shipped_permissions

MANUAL = Path(__file__).parents[3] / "docs/desk/team.md"


def names_in(text):
    return re.findall(r"`([\w*]+)`", text)


@pytest.mark.django_db
def test_the_manual_lists_exactly_the_permissions_of_each_role():
    manual = MANUAL.read_text(encoding="utf-8")
    kinds = names_in(manual.partition("`*` stands for")[2].partition("\n\n")[0])
    listed = set()
    for role in ROLES:  # Each role has those of the one before it.
        rows = "".join(line for line in manual.splitlines() if line.startswith(f"| {role} |"))
        listed |= {name.replace("*", kind) for name in names_in(rows) for kind in kinds}
        assert listed == set(ROLES[role]) == set(shipped_permissions(role).values_list("codename", flat=True))
