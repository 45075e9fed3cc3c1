"""Small files that would take minutes or gigabytes to read."""

import zipfile
from io import BytesIO

import pytest
from openpyxl import Workbook

from orders.common.errors import Refused
from orders.files.sheets.sheet import read_sheets

HEADER = ["order_number", "total", "status", "currency"]
SHEET, BOOK = "xl/worksheets/sheet1.xml", "xl/workbook.xml"


def workbook(path, member, end, addition):
    """One order, with `addition` put before `end` in that member."""
    book, content = Workbook(), BytesIO()
    book.active.append(HEADER)
    book.active.append(["A1", "5.00", "paid", "USD"])
    book.save(content)
    with zipfile.ZipFile(content) as sound, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as changed:
        for name in sound.namelist():
            text = sound.read(name).decode()
            changed.writestr(name, text.replace(end, addition + end) if name == member else text)
    return path


COSTLY = {
    "a far row": (SHEET, "</sheetData>", '<row r="2000000000"/>', "too large|1048576 rows"),
    "a row just past the last": (SHEET, "</sheetData>", '<row r="1048577"/>', "1048576 rows"),
    "far columns": (SHEET, "</sheetData>", '<row><c r="XFD1"/></row>' * 200, "too large"),
    "a zip bomb": ("xl/styles.xml", "</styleSheet>", " " * 5_000_000, "too large"),
    "one sheet many times": (BOOK, "</sheets>", '<sheet name="B" sheetId="2" r:id="rId1"/>', "damaged"),
}


@pytest.mark.parametrize("kind", COSTLY)
def test_a_costly_workbook_is_refused(tmp_path, kind):
    *change, reason = COSTLY[kind]
    with pytest.raises(Refused, match=reason):
        read_sheets(workbook(tmp_path / "orders.xlsx", *change), day_first=None)


def test_a_gap_and_a_stray_cell_are_no_reason_to_refuse(tmp_path):
    path = workbook(tmp_path / "orders.xlsx", SHEET, "</sheetData>", '<row r="5000"><c r="XFD5000"/></row>')
    assert [list(sheet.packed) for sheet in read_sheets(path, day_first=None)] == [["A1"]]


def test_a_header_is_limited_by_its_named_columns(tmp_path):
    path = tmp_path / "orders.csv"
    path.write_text(",".join(HEADER) + "," * 3000 + "\nA1,5.00,paid,USD")
    assert list(read_sheets(path, day_first=None)[0].packed) == ["A1"]
    path.write_text(",".join(HEADER) + "," * 3000 + "note")
    with pytest.raises(Refused, match="2000 columns"):
        read_sheets(path, day_first=None)
