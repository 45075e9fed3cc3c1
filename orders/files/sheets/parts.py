"""An order's lines, address and parcels, from its rows."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Final

from django.utils.translation import gettext as _

from orders.addresses import country_code
from orders.files.sheets.fields import SheetLine, sheet_line
from orders.files.sheets.formats import PLAIN, WOOCOMMERCE
from orders.files.sheets.sheet import Row
from orders.files.sheets.statuses import LINE_NOT_SENT, is_partly_shipped, word_in
from orders.models.parcels import chinese_carrier
from orders.money import CENT
from orders.store.shop_format import AddressJson, ShipmentJson, present

SHIPPED: Final = "shipped_quantity"
TRACKING_NUMBER = re.compile("[^,，;；]+")
ADDRESS_PARTS = ("line1", "line2", "district", "city", "region", "country")


def unmasked(text: str) -> str:
    return "" if "*" in text or "＊" in text else text


def lines_of(rows: list[Row], *, in_full: bool = True) -> Iterator[SheetLine]:
    """In full, they also hold the amounts that `prices` works from."""
    for row in rows:
        name, sku = row.text("item", 2000), row.code("sku")
        if name or sku:
            options = options_in(row.text("options"))
            price, net, quantity = row.amount("unit_price"), row.amount("net"), row.count("quantity")
            if price is None and net is not None and quantity:  # WebToffee's separate rows give only the line's total.
                price = (net / quantity).quantize(CENT)
            yield sheet_line(name=name or sku, sku=sku, options=options, quantity=quantity, unit_price=price) | (
                line_details(row) if in_full else SheetLine()
            )
        if row.sheet.format is WOOCOMMERCE:
            yield from lines_in_columns(row, in_full=in_full)


def options_in(cell: str) -> dict[str, str] | None:
    if not cell:
        return None
    pairs = (pair.partition(":") for pair in re.split("[;；]", cell.replace("：", ":")))
    return {key.strip(): value.strip() for key, _colon, value in pairs if value} or None


def line_details(row: Row) -> SheetLine:
    shipped = row.count(SHIPPED) if row.text(SHIPPED) else None
    if shipped and shipped > row.count("quantity"):
        raise row.fault(SHIPPED, _("is more than the quantity"))
    if row.text("line_status"):
        # A line that is itself partly sent does not say how much of it, so all of it counts as sent.
        shipped = 0 if word_in(row, "line_status") in LINE_NOT_SENT else row.count("quantity")
    return sheet_line(
        total=row.amount("line_total"),
        discount=row.deduction("line_discount"),
        tax=row.amount("line_tax"),
        net=row.amount("net"),
        subtotal=row.amount("line_subtotal"),
        list_price=row.amount("list_price"),
        shipped_quantity=shipped,
    )


def counted_if_partly_shipped(row: Row, status: str, lines: list[SheetLine]) -> list[SheetLine]:
    if any(line.get(SHIPPED) for line in lines):
        may_be_partial = (
            status in ("unpaid", "paid", "shipped") if row.sheet.format is PLAIN else is_partly_shipped(row)
        )
        is_all_sent = all(line.get(SHIPPED, line["quantity"]) == line["quantity"] for line in lines)
        if may_be_partial and not (is_all_sent and status == "shipped"):
            return lines
    for line in lines:
        line.pop(SHIPPED, None)
    return lines


def lines_in_columns(row: Row, *, in_full: bool = True) -> Iterator[SheetLine]:
    """WebToffee gives a whole order one row: `line_item_1` holds `name:Mug|quantity:2|total:25.00`."""
    for header in [header for header, cell in row.cells.items() if cell and header.startswith("line item ")]:
        for pair in re.split(r"\|(?=[^|:]+:)", row.text(header, 20_000)):
            key, _colon, value = pair.partition(":")
            row.cells.setdefault(f"{header.replace('line', 'product')} {key.strip().lower()}", value.strip())
    for header in [header for header, cell in row.cells.items() if cell and header.endswith(" name")]:
        prefix = header.removesuffix("name")
        quantity, total = row.count(f"{prefix}quantity"), row.amount(f"{prefix}total")
        price = (total / quantity).quantize(CENT) if isinstance(total, Decimal) and quantity else None
        line = sheet_line(
            name=row.text(header, 2000), sku=row.code(f"{prefix}sku"), quantity=quantity, unit_price=price
        )
        if in_full:
            subtotal = row.amount(f"{prefix}sub_total") or row.amount(f"{prefix}subtotal")
            line |= sheet_line(net=total, subtotal=subtotal, tax=row.amount(f"{prefix}tax"))
        yield line


def name_of(row: Row, side: str) -> str:
    return unmasked(f"{row.text(f'{side}_name', 99)} {row.text(f'{side}_surname', 99)}".strip())


def address_of(row: Row) -> AddressJson | None:
    """`None` where the file has no whole address, or masks it."""
    company = unmasked(row.text(f"{side_of(row)}_company"))
    return whole_address(row, address_parts(row, taobao_address) | {"company": company})


def side_of(row: Row) -> str:
    return "shipping" if row.text("shipping_line1") or row.text("shipping_place") else "billing"


def address_parts(row: Row, split: Callable[[str], dict[str, str]]) -> dict[str, str]:
    place = row.text("new_place") or row.text("shipping_place")
    if place:
        return split(place)
    side = side_of(row)
    parts = {part: row.text(f"{side}_{part}") for part in ADDRESS_PARTS}
    return parts | {"postal_code": row.code(f"{side}_postal_code")}


def whole_address(row: Row, parts: dict[str, str]) -> AddressJson | None:
    side, city = side_of(row), parts.get("city", "")
    if not (unmasked(parts["line1"]) and unmasked(parts["country"])) or city != unmasked(city):
        return None
    if parts["postal_code"].isdigit() and country_code(parts["country"]) == "US":
        parts["postal_code"] = parts["postal_code"].zfill(5)  # A spreadsheet drops the zero of 02108.
    phone = unmasked(row.code(f"{side}_phone") or row.code("phone"))
    return present({"name": name_of(row, side) or row.text("name"), "phone": phone, **parts})


def taobao_address(place: str) -> dict[str, str]:
    """The first three spaces divide it, so two in a row mean no district. The rest may hold spaces of its own."""
    first, _space, rest = place.partition(" ")
    if rest and len(spaced(first).split()) > 2:
        place = f"{spaced(first).strip()} {rest}"
    match = re.fullmatch(r"(\S+) (\S+) (?:null)? (\S.*)", place, re.DOTALL)
    if not match:
        return chinese_address(place)
    return chinese_address(f"{match[1]} {match[2]} - {match[3]}") | {"district": ""}


def chinese_address(place: str) -> dict[str, str]:
    """`province city district rest(postcode)`, where some cities have no district."""
    match = re.fullmatch(r"(.*?)(?:[(（](\d{6})?[)）])?", place, re.DOTALL)
    assert match
    words = match[1].rstrip()
    *areas, line1 = (words if " " in words else spaced(words)).split(maxsplit=3) or [""]
    postal_code = "" if match[2] in (None, "000000") else match[2]
    return dict(
        zip(("region", "city", "district"), areas, strict=False), line1=line1, postal_code=postal_code, country="CN"
    )


def spaced(place: str) -> str:
    """For an address typed in one run: 浙江省杭州市西湖区示例路1号."""
    match = re.match(r"(.{2,7}?(?:省|自治区))?(.{2,9}?(?:市|自治州|地区|盟))(.{1,7}?[区县市旗])?", place)
    return " ".join([match[1] or match[2], match[2], match[3] or "", place[match.end() :]]) if match else place


def parcels_of(rows: list[Row]) -> list[ShipmentJson]:
    parcels = {}
    for row in rows:
        carrier = row.text("carrier")
        for written in TRACKING_NUMBER.findall(row.code("tracking_number")):
            number = re.sub("(?i)^no[:：]", "", written.strip()).strip()
            if number:
                parcel = ShipmentJson(tracking_number=number, carrier=chinese_carrier(carrier) or carrier)
                parcels[number] = present(parcel)
    return list(parcels.values())
