"""The tables of docs/reference/settings.md, from the settings' declarations. Run this module to rewrite them."""

import os
import re
from pathlib import Path

import django
from django.utils import translation

from orders.common.settings import SECTIONS

PAGE = Path(__file__).parent.parent / "docs/reference/settings.md"
TABLES = re.compile(r"(?<=<!-- python -m tests.settings_table -->\n).*(?=<!-- end -->)", re.DOTALL)


def row(setting):
    default = f"`{setting.default}`" if setting.default else ""
    choices = ", ".join(f"`{value}` ({label})" for value, label in setting.choices.items())
    meaning = [f"**{setting.label}.**", choices and f"{choices}.", str(setting.help), "Secret." * setting.is_secret]
    return f"| `{setting.name}` | {default} | {' '.join(filter(None, meaning))} |"


def table(section):
    head = (
        f"## {section.title}\n\nSee [the manual](../{section.manual}).\n\n| Name | Default | Meaning |\n|---|---|---|"
    )
    return "\n".join([head, *map(row, section.settings)]) + "\n\n"


def page():
    with translation.override("en"):
        tables = "".join(map(table, SECTIONS.values()))
    return TABLES.sub(lambda match: "\n" + tables, PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    PAGE.write_text(page(), encoding="utf-8")
