"""Which currencies a written amount may be in. `$` alone can be any of dozens."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache

from babel import Locale

from support_bot.assistant.amounts import AMOUNT, as_decimal, digits_of, folded

# For each sign that `AMOUNT` reads, what its currencies are called in English. A code or an English word needs none.
NAMES = {
    "$": "dollar|peso|real",
    "us$": "us dollar",
    "美元": "us dollar",
    "港元": "hong kong",
    "£": "pound",
    "€": "euro",
    "欧元": "euro",
    "¥": "yuan|yen",
    "cn¥": "yuan",
    "rmb": "yuan",
    "元": "yuan|taiwan|hong kong|macanese",
    "jp¥": "yen",
    "円": "yen",
    "日元": "yen",
}
CODE = re.compile(r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])")


@cache
def currencies_for(sign: str) -> frozenset[str]:
    known = Locale("en").currencies
    if sign.upper() in known:
        return frozenset([sign.upper()])
    called = re.compile(NAMES.get(sign) or re.escape(sign.removesuffix("s")), re.IGNORECASE)
    return frozenset(str(code) for code, name in known.items() if called.search(name))


def priced_in(text: str) -> Iterator[tuple[Decimal, frozenset[str]]]:
    """The amounts of a folded text that say what they are in."""
    for match in AMOUNT.finditer(text):
        sign = match[0].replace(digits_of(match), "").strip()
        if sign and currencies_for(sign):
            yield as_decimal(digits_of(match)), currencies_for(sign)


def is_named_in(texts: Iterable[str], currencies: frozenset[str]) -> bool:
    """By its code, or by the sign of some amount."""
    return any(
        currencies.intersection(CODE.findall(text)) or any(currencies & each for _, each in priced_in(folded(text)))
        for text in texts
    )
