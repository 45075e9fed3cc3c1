from pathlib import Path

import pytest
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po

ROOT = Path(__file__).parents[2]
KEYWORDS = {"_": None, "gettext": None, "gettext_lazy": None, "gettext_noop": None}


def catalog(domain):
    with (ROOT / f"config/locale/zh_Hans/LC_MESSAGES/{domain}.po").open("rb") as file:
        return read_po(file)


@pytest.mark.parametrize("domain", ["django", "djangojs"])
def test_every_entry_is_translated_with_its_placeholders(domain):
    assert [entry.id for entry in catalog(domain) if entry.id and (not entry.string or entry.fuzzy)] == []
    assert list(catalog(domain).check()) == []


@pytest.mark.parametrize(
    ("domain", "method", "pattern"),
    [("django", "python", f"{package}/**/*.py") for package in ("config", "orders", "support_bot")]
    + [("djangojs", "javascript", "static/**/*.js")],
)
def test_every_text_in_the_code_is_in_the_catalog(domain, method, pattern):
    texts = {found[1] for path in ROOT.glob(pattern) for found in extract_from_file(method, path, KEYWORDS)}
    assert texts
    assert texts - {entry.id for entry in catalog(domain)} == set()
