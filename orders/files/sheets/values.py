"""Amounts and times as spreadsheets spell them. What one cell leaves open, the rest of the file may settle."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo
from decimal import Decimal
from functools import lru_cache

from dateutil import parser
from django.utils.translation import gettext as _

from orders.common.text import fold
from orders.files.sheets.questions import OpenQuestion
from orders.money import CENT

AROUND_AN_AMOUNT = re.compile(r"[\s'’$¥€£元]|^[a-z]{1,3}(?=\s*[\d$¥€£])|(?<=[\d\s])[a-z]{3}$")
# The same amount with each decimal mark.
AMOUNTS = {
    ".": re.compile(r"(\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?|\.\d+"),
    ",": re.compile(r"(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?"),
}
DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])(\d{1,2})([/. -])(\d{1,2})\2\d{2}(\d\d)?(?![\d:])")
CHINESE_TIME = str.maketrans("年月日时分秒", "-- :: ")
SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001


def readings(cell: str) -> dict[str, Decimal]:
    text = AROUND_AN_AMOUNT.sub("", fold(cell))
    return {
        mark: Decimal(text.replace("," if mark == "." else ".", "").replace(",", "."))
        for mark, pattern in AMOUNTS.items()
        if pattern.fullmatch(text)
    }


@lru_cache(maxsize=10_000)
def amount_in(cell: str, *decimal_marks: str) -> Decimal:
    found = readings(cell)
    if len(set(found.values())) > 1:
        if len(decimal_marks) != 1:
            raise ValueError(_("could have a decimal or a thousands mark. Write amounts with two decimal places"))
        found = {mark: found[mark] for mark in decimal_marks}
    amount = next(iter(found.values()), None)
    if amount is None or amount >= 10**12:
        raise ValueError(_("must be a number such as 12.50"))
    # A unit price that was worked out from a line's total can have any number of places.
    return amount if amount == round(amount, 3) else amount.quantize(CENT)


@dataclass
class Spelling:
    day_first: bool | None = None
    decimal_marks: set[str] = field(default_factory=set)
    day_orders: set[bool] = field(default_factory=set)

    def learn_amount(self, cell: str) -> None:
        found = readings(cell)
        if len(found) == 1:
            self.decimal_marks.update(found)

    def learn_time(self, cell: str) -> None:
        match = DAY_AND_MONTH.search(cell)
        if match and max(int(match[1]), int(match[3])) > 12:
            self.day_orders.add(int(match[1]) > 12)

    def amount(self, cell: str) -> Decimal:
        return amount_in(cell, *self.decimal_marks)

    def time(self, cell: str, zone: tzinfo) -> datetime:
        try:
            moment = self.parse(cell)
        except (parser.ParserError, OverflowError):
            raise ValueError(_("must be a date such as 2026-03-01")) from None
        if not 1970 < moment.year < 2200:
            raise ValueError(_("is not a believable date"))
        return moment if moment.tzinfo else moment.replace(tzinfo=zone)

    def parse(self, cell: str) -> datetime:
        try:
            return datetime.fromisoformat(cell)
        except ValueError:
            text = " ".join(fold(cell).upper().translate(CHINESE_TIME).split()).rstrip(":")
        text = re.sub("^(.*)([上下])午(.*)", lambda m: f"{m[1]} {m[3]} {'AM' if m[2] == '上' else 'PM'}", text)
        if re.fullmatch(r"\d{5}([.,]\d+)?", text):
            return SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
        # dateutil reads GMT+8 as eight hours behind, and ignores a zone name that it does not know.
        text = re.sub(r"(?:GMT|UTC)(?=[+-])", "", text)
        if re.search(r"\b(?!GMT|SAT|OCT|SEPT)[A-Z]{2,3}T\b", text):
            raise parser.ParserError(text)
        # dateutil fills in what a cell lacks, so two different fillings show whether it lacked anything.
        day_first = self.is_day_first(text)
        first, second = (
            parser.parse(text, default=day, dayfirst=day_first)
            for day in (SPREADSHEET_EPOCH, SPREADSHEET_EPOCH + timedelta(33))
        )
        if first != second:
            raise parser.ParserError(text)
        return first

    def is_day_first(self, text: str) -> bool:
        match = DAY_AND_MONTH.search(text)
        if not match or int(match[1]) == int(match[3]):
            return False
        if match[2] == "-" and not match[4] and self.day_first is None:
            raise parser.ParserError(text)  # In 26-03-02, even the year could be at either end.
        if self.day_first is not None:
            if int(match[3 if self.day_first else 1]) > 12:
                raise parser.ParserError(text)
            return self.day_first
        if len(self.day_orders) == 1:
            return next(iter(self.day_orders))
        if match[2] == "." and not self.day_orders:
            return True  # No country writes the month first with dots.
        raise OpenQuestion(_("could be day/month or month/day."), "dates")
