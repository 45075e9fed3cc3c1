"""Finds numbers in a reply that the model was never given. A flag is for staff to review; it blocks nothing."""

import re
from decimal import Decimal

from orders.common.text import fold
from support_bot.llm.protocol import Block, Message

MAX_CODES = 200  # Each is a search through the whole history.
# Bounded, or a long run of digits would be read to its end from each of them.
WHOLE = r"\d[\d,]{0,24}"
NUMBER = rf"{WHOLE}(?:\.\d{{1,12}})?"
CURRENCY = r"(?:[$¥€£]|\b(?:usd|cny|rmb|eur|gbp|jpy|hkd|cad|aud))"
UNIT = r"(?:[元块€]|[美欧港日]元|(?:usd|cny|rmb|eur|gbp|yuan|dollars?|euros?)\b)"
AMOUNT = re.compile(
    rf"{CURRENCY}\s?({NUMBER})|({NUMBER})\s?{UNIT}|(?<![\d.])({WHOLE}\.\d\d)(?!\d|\.\d|\s?kg|%)", re.ASCII
)
CODE = re.compile(
    r"""
    (?:\#|(?:order|tracking)\ (?:number\ |no\.\ )?(?:is\ )?|(?:订单|单号)[:\s是为]*)(\d{4,})\b
    | \b\d?[a-z]{1,4}-?\d{3,}(?:-?[a-z0-9]+)*
    | \b\d{7,}\w*
    """,
    re.ASCII | re.VERBOSE,
)
DATE = re.compile(r"\d{4}-\d\d-\d\d(?:t[\d:+-]+)?")


def unsupported_claims(reply: str, messages: list[Message]) -> list[str]:
    """Order numbers, tracking numbers and amounts that no tool result, customer message or notice holds."""
    text = fold(reply).replace("*", "")
    amounts = [match[1] or match[2] or match[3] for match in AMOUNT.finditer(text)]
    codes = list(dict.fromkeys(codes_in(text)))[:MAX_CODES]
    if not amounts and not codes:
        return []
    blocks = [block for message in messages if message.role == "user" for block in message.content]
    everything = fold(" ".join(map(words_in, blocks)))
    # An error may only be repeating a number that the model made up.
    facts = fold(" ".join(words_in(block) for block in blocks if not block.get("is_error")))
    everything = CODE.sub(" ", DATE.sub(" ", everything))  # The 25 of a date is no ground for $25.
    known = {
        as_decimal(number)
        for pattern in (NUMBER, r"\d+(?:\.\d+)?")
        for number in re.findall(pattern, everything, re.ASCII)
    }
    claims = [code for code in codes if not re.search(rf"(?<!\d){re.escape(code.lower())}(?!\d)", facts)]
    return list(dict.fromkeys(claims + [amount.rstrip(",") for amount in amounts if as_decimal(amount) not in known]))


def words_in(block: Block) -> str:
    if block["type"] == "tool_result":
        return block["content"]
    return block["text"] if block["type"] == "text" else ""


def codes_in(folded: str) -> list[str]:
    return [(match[1] or match[0]).upper() for match in CODE.finditer(AMOUNT.sub(" ", folded))]


def as_decimal(number: str) -> Decimal:
    return Decimal(number.replace(",", ""))
