from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.files.sheets.exports import Defaults, Export
from orders.files.sheets.formats import TAOBAO, TAOBAO_ITEMS
from orders.files.sheets.sheet import Sheet, read_sheets
from orders.files.shop_json import read_shop_json
from orders.store.importer import Shop

MAX_FILE_MEGABYTES = 500


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        refusal.args = (f"{path.name}: {refusal}",)
        raise


def is_json(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() == ".json" or file.read(200).lstrip(b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n").startswith(
            b"{"
        )


def read_files(paths: Sequence[Path], defaults: Defaults) -> list[Shop]:
    """The shop format, or a shop system's export, which is recognised by its headers."""
    shops: list[Shop] = []
    sheets: list[Sheet] = []
    for path in paths:
        with naming(path):
            if path.stat().st_size > MAX_FILE_MEGABYTES * 2**20:
                raise Refused(_("The file is larger than %(size)d MB. Split it.") % {"size": MAX_FILE_MEGABYTES})
            if is_json(path):
                shops.append(read_shop_json(path.read_bytes(), defaults.encoding))
            else:
                sheets += read_sheets(path, day_first=defaults.day_first, encoding=defaults.encoding)
    items = [sheet for sheet in sheets if sheet.format is TAOBAO_ITEMS]
    for report in items:
        for number in report.packed:
            report.rows_of(number)[0].code("number")
    if items and not any(sheet.format is TAOBAO for sheet in sheets):
        raise Refused(_("Taobao's items report has no buyers. Give the orders report together with it."))
    return shops + [Export(sheet, defaults, items).as_shop() for sheet in sheets if sheet not in items]
