"""An xlsx file's sheets as rows of text, at a cost that is in proportion to the file's size."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.common.text import storable

MAX_UNZIPPED_BYTES = 2 * 2**30
# An export is 5 to 30 times as large unzipped, and its cells hold less text than its XML does.
MAX_UNZIPPED_FOR_A_BYTE, MAX_TEXT_FOR_AN_UNZIPPED_BYTE = 100, 10
ALWAYS_ALLOWED = 2 * 2**20
MAX_ROWS = 2**20  # As in Excel.


def cell_text(value: object) -> str:
    if isinstance(value, int | float):
        # A spreadsheet keeps 15 digits of a number. Longer ones are shown as it would show them, to be refused.
        return f"{value:.5E}" if value >= 10**15 else f"{value:.6f}".removesuffix(".000000")
    return "" if value is None else str(value)


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except Refused:
        raise
    except Exception as error:  # zipfile, zlib, the XML parser and openpyxl each fail in many ways of their own.
        reason = storable(str(error))[:200] or type(error).__name__
        raise Refused(_("The workbook is damaged (%(reason)s). Export it again.") % {"reason": reason}) from None


def too_large() -> Refused:
    return Refused(_("The workbook is too large. Save it as CSV."))


def unzipped_size(path: Path) -> int:
    """zipfile reads no more of a member than the size that it states."""
    with refusing_damage(), zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > min(ALWAYS_ALLOWED + MAX_UNZIPPED_FOR_A_BYTE * path.stat().st_size, MAX_UNZIPPED_BYTES):
        raise too_large()
    return size


def worksheets_in(file: IO[bytes]) -> list[Any]:
    from openpyxl.reader.excel import ExcelReader

    with refusing_damage():
        reader = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
        reader.read_manifest()
        reader.read_workbook()
        # openpyxl passes over a sheet that it cannot find, whose orders would be lost unnoticed.
        # It also reads a part once for each sheet that names it.
        parts = {link.target for _sheet, link in reader.parser.find_sheets()} & set(reader.valid_files)
        if len(parts) < len(reader.parser.sheets):
            raise ValueError(_("a sheet is missing"))
        reader.read()
        return reader.wb.worksheets


def sheets_in(path: Path) -> Iterator[Iterator[list[str]]]:
    """Read each sheet before asking for the next."""
    # A few bytes can name a far row or column, whose gap openpyxl fills, or repeat a long shared text.
    allowance = ALWAYS_ALLOWED + MAX_TEXT_FOR_AN_UNZIPPED_BYTE * unzipped_size(path)

    def rows_of(worksheet: Any) -> Iterator[list[str]]:
        nonlocal allowance
        with refusing_damage():
            worksheet.reset_dimensions()  # Some exporters declare every sheet to be one cell.
            for position, values in enumerate(worksheet.iter_rows(values_only=True), 1):
                if position > MAX_ROWS:
                    raise Refused(_("A sheet has more than %(count)d rows.") % {"count": MAX_ROWS})
                cells = [cell_text(value) for value in values]
                allowance -= 1 + len(cells) + sum(map(len, cells))
                if allowance < 0:
                    raise too_large()
                yield cells

    with path.open("rb") as file:
        yield from map(rows_of, worksheets_in(file))
