"""One export's orders and buyers, as shop-format records."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from zoneinfo import ZoneInfo

from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import ValidationError

from orders.common.bulk import batched
from orders.common.text import number_key
from orders.files.sheets.fields import SheetOrder, sheet_line
from orders.files.sheets.first_reading import as_first_read
from orders.files.sheets.formats import PLAIN, TAOBAO
from orders.files.sheets.namesakes import is_another_order
from orders.files.sheets.parts import (
    address_of,
    counted_if_partly_shipped,
    lines_of,
    name_of,
    parcels_of,
    unmasked,
)
from orders.files.sheets.payments import amount_paid, money_of
from orders.files.sheets.prices import less_coupon, priced
from orders.files.sheets.questions import OpenQuestion
from orders.files.sheets.repeats import once
from orders.files.sheets.sheet import Row, Sheet
from orders.files.sheets.statuses import SKIP, is_partly_shipped, status_of
from orders.models import Customer, Order, PaymentMethod
from orders.models.customers import ERASED, GUEST
from orders.store.importer import BATCH, SheetShop, invalid, methods_of
from orders.store.merge.goods import SENT, uncounted
from orders.store.merge.ledger import ORIGINAL_METHOD
from orders.store.records import OrderRecord
from orders.store.shop_format import CustomerJson, MethodJson, present
from orders.store.stored import last_imported_order, order_record

# An export does not say how an order was paid, yet a refund needs a method to go to.
METHOD = MethodJson(id=ORIGINAL_METHOD, kind="other")
# Nothing but the order itself says whether a row is such an owner's.
NAMELESS = (GUEST, ERASED)
NOBODY = {
    "",
    "-",
    "--",
    "0",
    "n/a",
    "na",
    "none",
    "null",
    "guest",
    "anonymous",
    "unknown",
    "walk-in",
    "匿名",
    "无",
    "游客",
}
# Rows of one order may leave these blank, but must not contradict each other.
ORDER_FIELDS = ("email", "buyer", "customer", "total", "currency", "status", "financial")


@dataclass(frozen=True)
class Defaults:
    status: str | None = None
    currency: str | None = None
    day_first: bool | None = None
    encoding: str | None = None
    # The shop's own statuses, each as `plain_word` spells it, with what it means.
    statuses: Mapping[str, str] | None = None


def merged(rows: list[Row]) -> Row:
    """The order's first row, with its blanks filled from the others."""
    first = Row(rows[0].sheet, rows[0].position, rows[0].cells.copy()) if len(rows) > 1 else rows[0]
    for row in rows[1:]:
        for field, cell in row.cells.items():
            if not cell:
                continue
            if not first.cells[field]:
                first.cells[field] = cell
                continue
            differs = field in ORDER_FIELDS and first.cells[field].casefold() != cell.casefold()
            if differs and (field != "total" or row.amount(field) != first.amount(field)):
                raise row.fault(field, _("differs from row %(row)s of the same order") % {"row": first.position})
    if not number_key(first.code("number")):
        raise first.fault("number", _("is required"))
    return first


def email_in(row: Row) -> str:
    email = unmasked(row.text("email")).lower()
    return email if re.fullmatch(r"[^@\s]+@[^@\s][^@\s.]*\.[^@\s]+", email) else ""


def buyer_in(row: Row) -> str:
    """A blank or masked buyer is never a key: such an order gets a customer of its own."""
    customer, member = (unmasked(row.text(field, 190)) for field in ("customer", "buyer"))
    if customer.lower() not in NOBODY:
        return row.code("customer")
    if member.lower() not in NOBODY:
        return f"taobao:{row.code('buyer')}"
    return email_in(row) or GUEST + row.text("number", 190)


class Export:
    def __init__(self, sheet: Sheet, defaults: Defaults, item_reports: list[Sheet]) -> None:
        self.sheet, self.defaults = sheet, defaults
        self.is_taobao = sheet.format is TAOBAO
        self.item_reports = item_reports if self.is_taobao else []
        self.zone = ZoneInfo("Asia/Shanghai") if self.is_taobao else timezone.get_default_timezone()
        self.owners: dict[str, str] = {}
        self.respelt: dict[str, str] = {}
        has_packed_lines = any(" item " in f" {field}" for field in sheet.headers)
        wanted = ["placed_at"] if has_packed_lines else ["placed_at", "item", "quantity"]
        self.notes = Counter({f"no_{field}": 1 for field in wanted if field not in sheet.headers})

    def as_shop(self) -> SheetShop:
        size = len(self.sheet.packed)
        if self.sheet.format is PLAIN and "total" not in self.sheet.headers:
            return SheetShop({"orders": self.orders_with_tracking()}, size)
        return SheetShop({"customers": self.customers(), "orders": self.orders()}, 2 * size, self.notes)

    def customers(self) -> Iterator[CustomerJson]:
        """Also settles who owns each order. A known customer only has blanks filled in: an export is no newer."""
        by_email = dict(Customer.objects.exclude(email="").order_by("-pk").values_list(Lower("email"), "pk"))
        firsts = (merged(self.sheet.rows_of(number)) for number in self.sheet.packed)
        wanted = (row for row in firsts if self.status(row) != SKIP)
        seen: set[str] = set()
        for rows in batched(wanted, BATCH):
            stored = self.owners_so_far([row.cells["number"] for row in rows])
            new = {}
            for row in rows:
                number, buyer = row.cells["number"], buyer_in(row)
                owner = self.owners[number] = self.owner(row, by_email.get(buyer, buyer), stored.get(number))
                if owner not in seen:
                    seen.add(owner)
                    new[owner] = row
            known: dict[str, Mapping[str, object]] = {
                each["id"]: each
                for each in Customer.objects.filter(id__among=new).values("id", "name", "email", "phone")
            }
            methods = methods_of(known)
            for owner, row in new.items():
                name = row.text("name") or name_of(row, "billing") or name_of(row, "shipping")
                phone = unmasked(row.code("phone") or row.code("billing_phone"))
                has = known.get(owner, {})
                details = present(
                    CustomerJson(
                        name="" if has.get("name") else name,
                        email="" if has.get("email") else email_in(row),
                        phone="" if has.get("phone") else phone,
                    )
                )
                if details or (owner, ORIGINAL_METHOD) not in methods:
                    yield CustomerJson(id=owner, payment_methods=[METHOD]) | details

    def owners_so_far(self, numbers: list[str]) -> dict[str, str]:
        """Also notes which orders are here under another spelling."""
        by_key, owners = {number_key(number): number for number in numbers}, {}
        found = Order.objects.filter(number_key__among=by_key).values_list("number_key", "number", "customer")
        for key, stored, customer in found:
            number = by_key[key]
            if stored == number or stored not in self.sheet.packed:
                owners[number], self.respelt[number] = customer, stored
        return owners

    def owner(self, row: Row, buyer: str, stored: str | None) -> str:
        if stored and stored != buyer and not (buyer.startswith(GUEST) or stored.startswith(NAMELESS)):
            reason = _("the order belongs to %(owner)s, and an import never moves an order to another customer")
            raise row.fault("number", reason % {"owner": stored})
        if stored and stored.startswith(GUEST):
            self.notes["stays_with_guest"] += not buyer.startswith(GUEST)
        return stored or buyer

    def status(self, row: Row) -> str:
        return status_of(row, self.defaults.status, self.defaults.statuses)

    def orders(self) -> Iterator[OrderRecord]:
        for batch in batched(enumerate(self.owners), BATCH):
            spellings = {number: self.respelt.get(number, number) for _position, number in batch}
            found = Order.objects.filter(number__among=spellings.values())
            # Asked for `shop_id=None`, Postgres would go through all such orders for every batch.
            rows = found.values_list("number", "shop_id", "imported", "import_digests")
            earlier = {number: (imported, digests) for number, shop_id, imported, digests in rows if shop_id is None}
            for position, number in batch:
                imported, digests = earlier.get(spellings[number], ("", []))
                try:
                    yield self.order(number, last_imported_order(imported), digests)
                except ValidationError as error:
                    raise invalid("orders", position, spellings[number], error) from None

    def order(self, number: str, last: OrderRecord | None, digests: list[str]) -> OrderRecord:
        rows, owner = self.sheet.rows_of(number), self.owners[number]
        row = merged(rows)
        status, total, currency = self.status(row), self.total(row), self.currency(row)
        fields = SheetOrder(
            number=self.respelt.get(number, number),
            customer=owner,
            status=status,
            currency=currency,
            total=total,
            shipping_fee=row.amount("shipping_fee"),
            placed_at=row.time("placed_at", self.zone),
            delivered_at=row.time("delivered_at", self.zone),
            shipments=parcels_of(rows) or None,
        )
        items = next(filter(None, (report.rows_of(number) for report in self.item_reports)), [])
        kept_lines = []
        # Taobao's orders report has one line for everything, which must not replace those of an items report.
        if self.is_taobao and not items and last and any(line.unit_price is not None for line in last.lines):
            lines = last.lines if is_partly_shipped(row) else uncounted(last.lines)
            kept_lines = [sheet_line(**dict(line)) for line in lines]
        known = as_first_read(fields, row, items or rows, kept_lines, digests)
        if known:
            return known
        paid = amount_paid(row, total, last)
        # Taobao takes some coupons off only as the buyer pays.
        is_charged = self.is_taobao and status != "unpaid" and row.amount("paid")
        coupon = max(total - paid, Decimal(0)) if paid and is_charged else Decimal(0)
        total = fields["total"] = total - coupon
        if kept_lines:
            fields["lines"] = kept_lines
        else:
            fields |= priced(row, list(lines_of(once(items or rows))), total, currency.upper())
            fields["lines"] = counted_if_partly_shipped(row, status, fields["lines"])
        if coupon:
            fields |= less_coupon(row, fields["lines"], total, coupon)
        fields["address"] = address_of(row)
        self.notes["no_address"] += not fields["address"]
        # A zero is worth saying only where it replaces an amount.
        for name in ("discount", "tax"):
            if not fields.get(name) and not (getattr(last, name, None) is not None and name in row.cells):
                fields[name] = None
        record = OrderRecord.model_validate(fields)
        record.payments, is_unknown = money_of(row, record, last, paid)
        # That it is known is worth saying only where it was not.
        if is_unknown or (last and last.payment_unknown is not None):
            record.payment_unknown = is_unknown
        self.notes["payment_unknown"] += is_unknown
        buyer = buyer_in(row) if last else owner
        if last and buyer != owner and (buyer.startswith(GUEST) or owner.startswith(NAMELESS)):
            if is_another_order(last, record, is_respelt=fields["number"] != number):
                reason = _("is another buyer's order %(number)s here. Give this one another number")
                raise row.fault("number", reason % {"number": record.number})
            if not owner.startswith(GUEST):
                record.address = None  # Nothing shows that it is this customer's to see.
        return record

    def total(self, row: Row) -> Decimal:
        total = row.amount("total")
        if total is not None:
            return total
        goods = row.amount("goods")
        if goods is not None:
            return goods + (row.amount("shipping_fee") or 0)
        paid = amount_paid(row, None, None)
        if paid is not None:
            return paid
        raise row.fault("total", _("is required"))

    def currency(self, row: Row) -> str:
        currency = row.text("currency") or self.defaults.currency or ("CNY" if self.is_taobao else "")
        if not currency:
            raise OpenQuestion(row.fault("currency", _("is missing.")), "currency")
        if not re.fullmatch("[A-Za-z]{3}", currency):
            raise row.fault("currency", _("must be a three-letter currency code"))
        return currency

    def orders_with_tracking(self) -> Iterator[OrderRecord]:
        """A plain sheet with no total adds parcels to orders that are already here."""
        for position, number in enumerate(self.sheet.packed):
            try:
                yield self.with_tracking(number)
            except ValidationError as error:
                raise invalid("orders", position, number, error) from None

    def with_tracking(self, number: str) -> OrderRecord:
        rows = self.sheet.rows_of(number)
        orders = Order.objects.filter(number_key=number_key(merged(rows).cells["number"]))
        order = orders.filter(number=number).first() or orders.first()
        if not order:
            raise rows[0].fault("number", _("is not an order here. Import the orders first"))
        last = (None if order.shop_id else last_imported_order(order.imported)) or order_record(order)
        parcels: dict[str, object] = {parcel.tracking_number: parcel for parcel in last.shipments or []}
        parcels |= {parcel["tracking_number"]: parcel for parcel in parcels_of(rows)}
        has_left = parcels and last.status in ("unpaid", "paid")
        status = status_of(merged(rows), "shipped" if has_left else last.status, self.defaults.statuses)
        status = last.status if status == SKIP else status
        # The sheet does not say which units a parcel holds, so all of them count as sent.
        lines = uncounted(last.lines) if status in SENT else last.lines
        news = {"status": status, "lines": lines, "shipments": list(parcels.values())}
        record = OrderRecord.model_validate(dict(last) | news)
        # A courier may collect the total. Orders in the shop format report their own payments.
        is_from_a_sheet = PaymentMethod.objects.filter(customer=order.customer_id, code=ORIGINAL_METHOD).exists()
        if is_from_a_sheet and has_left and not last.payments:
            record.payment_unknown = True
        return record
