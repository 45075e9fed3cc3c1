"""A CSV or xlsx file as rows grouped by order. Every cell that is read can name its row and column."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from decimal import Decimal
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.common.text import fold, likely_encodings, storable
from orders.files.sheets.formats import FORMATS, WOOCOMMERCE, Format, header_key
from orders.files.sheets.questions import OpenQuestion
from orders.files.sheets.values import Spelling
from orders.files.sheets.workbook import sheets_in

T = TypeVar("T")
Rows = Iterator[list[str]]
BLANKS = {"null", "NULL", "#N/A", "#REF!", "#VALUE!"}
SEPARATOR = "\x1f"
HEADER_WITHIN_ROWS = 30
ZIP_MARK = b"PK\x03\x04"
MAX_COLUMNS = 2000  # WebToffee adds six for each item of the largest order.
RUINED_NUMBER = re.compile(r"\d([.,]\d+)?[eE]\+\d+")
# 3106 as a German spreadsheet groups it, or as a French or a Swiss one does.
GROUPED_NUMBER = re.compile(r"[1-9]\d{0,2}([.\s'’]\d{3})+(,00?)?|\d+,00?")
WHOLE_NUMBER_RESPELT = re.compile(r"(\d+|\d{1,3}(?:,\d{3})+)(?:\.00?)?")
COUNT = re.compile(r"(\d{1,9})([.,]00?)?")
WEBTOFFEE_ITEM = re.compile(r"line item \d+|product item \d+ (name|sku|quantity|total|subtotal)")
AMOUNT_FIELDS = ("total", "shipping_fee", "unit_price", "refunded", "paid", "goods", "net")


@dataclass(eq=False)
class Sheet:
    name: str
    format: Format
    headers: dict[str, str]
    spelling: Spelling
    # Each row is one string, as a list of cells would take ten times the memory.
    packed: dict[str, list[str]] = field(default_factory=dict)

    def rows_of(self, number: str) -> list["Row"]:
        rows = []
        for packed in self.packed.get(number, []):
            position, *cells = packed.split(SEPARATOR)
            rows.append(Row(self, position, dict(zip(self.headers, cells, strict=True))))
        return rows

    def refuse(self, reason: str) -> Refused:
        return Refused(f"{self.name}: {reason}")


@dataclass(eq=False, slots=True)
class Row:
    sheet: Sheet
    position: str
    cells: dict[str, str]

    def fault(self, field: str, reason: str) -> Refused:
        column, value = self.sheet.headers.get(field, field), self.cells.get(field, "")[:60]
        where = _("row %(row)s, column %(column)r") % {"row": self.position, "column": column}
        return self.sheet.refuse(f"{where}: {value!r} {reason}" if value else f"{where}: {reason}")

    def text(self, field: str, length: int = 200) -> str:
        cell = self.cells.get(field, "")
        if len(cell) > length:
            raise self.fault(field, _("must be at most %(max_length)s characters long") % {"max_length": length})
        return cell

    def code(self, field: str) -> str:
        """Digits that are text: order and tracking numbers, SKUs, phones."""
        cell = self.text(field)
        if "+" in cell and RUINED_NUMBER.fullmatch(cell):
            raise self.fault(field, _("has lost digits in a spreadsheet. Export again, and import that file unopened"))
        if field == "number" and GROUPED_NUMBER.fullmatch(cell):
            reason = _("may have been respelt by a spreadsheet. Export again, and import that file unopened")
            raise self.fault(field, reason)
        return cell

    def parsed(self, field: str, parse: Callable[[str], T]) -> T | None:
        cell = self.text(field)
        try:
            return parse(cell) if cell else None
        except ValueError as error:
            raise self.fault(field, str(error)) from None
        except OpenQuestion as question:
            raise OpenQuestion(self.fault(field, str(question)), question.topic) from None

    def amount(self, field: str) -> Decimal | None:
        return self.parsed(field, self.sheet.spelling.amount) if self.cells.get(field) else None

    def deduction(self, field: str) -> Decimal | None:
        """Some shops write a discount with a minus sign."""
        return self.parsed(field, lambda cell: self.sheet.spelling.amount(cell.replace("-", "", 1)))

    def time(self, field: str, zone: tzinfo) -> datetime | None:
        return self.parsed(field, partial(self.sheet.spelling.time, zone=zone))

    def count(self, field: str) -> int:
        match = COUNT.fullmatch(fold(self.text(field)) or "1")
        if not match:
            raise self.fault(field, _("must be a whole number"))
        return int(match[1])


def csv_rows(path: Path, encoding: str, separator: str) -> Iterator[list[str]]:
    with path.open(encoding=encoding, newline="") as file:
        # The extra last line comes back as a row of its own, unless an open quote has swallowed it.
        rows = csv.reader(chain(file, ["\n", SEPARATOR]), delimiter=separator, skipinitialspace=True)
        for position, row in enumerate(rows, 1):
            if len(row) > 1 and row[-1].endswith(SEPARATOR):
                raise Refused(_("row %(row)s opens a quote that is never closed.") % {"row": position})
            yield row if row != [SEPARATOR] else []


def tables_in(path: Path, encoding: str | None = None) -> Iterable[list[Rows]]:
    """Each table of the file, with the ways in which it may be read."""
    with path.open("rb") as file:
        is_workbook = file.read(len(ZIP_MARK)) == ZIP_MARK  # Unlike zipfile's test, this knows one that is cut short.
    if is_workbook:
        return ([rows] for rows in sheets_in(path))
    return [csv_ways(path, encoding or only_encoding_of(path))]


def csv_ways(path: Path, encoding: str) -> list[Rows]:
    return [csv_rows(path, encoding, separator) for separator in ",;\t|"]


def has_header(ways: list[Rows]) -> bool:
    return any(recognise(cells) for rows in ways for cells in islice(rows, HEADER_WITHIN_ROWS))


def only_encoding_of(path: Path) -> str:
    """Taobao's header can be read in just one. An English header leaves a file's few Chinese words in doubt."""
    likely = likely_encodings(path.read_bytes())
    readable = [encoding for encoding in likely if has_header(csv_ways(path, encoding))]
    if len(readable) > 1:
        reason = _("The file can be read in several encodings (%(names)s).")
        raise OpenQuestion(reason % {"names": ", ".join(sorted(readable))}, "encoding", choices=sorted(readable))
    return (readable or likely)[0]


def recognise(cells: list[str]) -> tuple[Format, dict[str, int]] | None:
    keys = [header_key(cell) for cell in cells]
    for format in FORMATS:
        found = {name: next(filter(keys.__contains__, choices), None) for name, choices in format.columns.items()}
        headers = {name: key for name, key in found.items() if key}
        has_own_header = not format.own_headers or set(format.own_headers) & set(keys)
        if "number" in headers and headers.keys() & set(format.marks) and has_own_header:
            if any(keys[MAX_COLUMNS:]):
                raise Refused(_("The header has more than %(count)d columns.") % {"count": MAX_COLUMNS})
            if format is WOOCOMMERCE:
                headers |= {key: key for key in keys if WEBTOFFEE_ITEM.fullmatch(key)}
            for key in (key for key in headers.values() if keys.count(key) > 1):
                raise Refused(_("%(field)s: %(key)s appears more than once") % {"field": _("Header"), "key": key})
            return format, {name: keys.index(key) for name, key in headers.items()}
    return None


def read_sheets(path: Path, *, day_first: bool | None, encoding: str | None = None) -> list[Sheet]:
    try:
        found = [read_table(path.name, ways, Spelling(day_first)) for ways in tables_in(path, encoding)]
    except (csv.Error, UnicodeError) as error:
        raise Refused(_("The file cannot be read: %(reason)s") % {"reason": error}) from None
    if not any(found):
        raise Refused(_("No header of a Shopify, WooCommerce or Taobao export or of the plain sheet was found."))
    return [sheet for sheet in found if sheet]


def read_table(name: str, ways: list[Rows], spelling: Spelling) -> Sheet | None:
    for rows in ways:
        numbered = enumerate(rows, 1)
        for _position, header in islice(numbered, HEADER_WITHIN_ROWS):
            found = recognise(header)
            if found:
                format, indexes = found
                headers = {field: header[index].strip('\ufeff" ') for field, index in indexes.items()}
                return fill(Sheet(name, format, headers, spelling), indexes, len(header), numbered)
    return None


def unwrapped(cell: str) -> str:
    """Exports write `="0012"` or `'0012` to stop a spreadsheet from making it a number."""
    cell = cell.strip().replace(SEPARATOR, " ")
    if cell in BLANKS:
        return ""
    if cell[:1] not in ("=", "'"):
        return cell
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1].strip()
    return cell[1:] if cell.startswith("'") and not cell[1:2].isalpha() else cell


def fill(sheet: Sheet, indexes: dict[str, int], width: int, numbered: Iterator[tuple[int, list[str]]]) -> Sheet:
    amounts: set[str] = set()
    for position, cells in numbered:
        if not any(map(str.strip, cells)):
            continue
        if "".join(cells[width:]).strip():
            raise Refused(_("row %(row)s has more cells than the header. Is a quote missing?") % {"row": position})
        cells += [""] * (min(width, MAX_COLUMNS) - len(cells))
        row = {name: cells[index] and unwrapped(cells[index]) for name, index in indexes.items()}
        if row["number"].lstrip("\ufeff") == sheet.headers["number"]:
            continue  # The header again, where two exports were pasted together.
        if fold(row["number"]).rstrip(":") in ("total", "totals", "grand total", "合计", "总计"):
            continue
        spelt = WHOLE_NUMBER_RESPELT.fullmatch(row["number"])
        if spelt:
            row["number"] = spelt[1].replace(",", "")
        amounts.update(row.get(name, "") for name in AMOUNT_FIELDS)
        for name in ("placed_at", "paid_at", "delivered_at"):
            if row.get(name):
                sheet.spelling.learn_time(row[name])
        sheet.packed.setdefault(row["number"], []).append(storable(SEPARATOR.join([str(position), *row.values()])))
    for cell in amounts:
        sheet.spelling.learn_amount(cell)
    return sheet
