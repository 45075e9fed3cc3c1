"""A replacement is a new order that makes good some units of an earlier one.

A change asks for one by putting `replacement_for(...)` in its terms. `orders.writes.replacing` makes it afterwards.
"""

from decimal import Decimal
from itertools import accumulate, count, pairwise

from django.utils import timezone
from django.utils.translation import gettext as _

from orders.changes.ledger import Ledger
from orders.common.errors import Refused
from orders.common.text import number_key
from orders.models import Line, Order, Return, ShopWrite, Variant
from orders.pricing import ZERO, list_total, portion
from orders.shops import current_shop
from orders.terms import Concern, Goods, Movement, Replacement, Terms, Unit


def replacement_for(order: Order, units: list[Unit], to_pay: Decimal = ZERO) -> Replacement:
    """Each unit's `new` goods, or else the same again. `Refused` if the catalogue says that one cannot be had."""
    skus = [goods.sku for unit in units for goods in (unit.old, unit.new) if goods]
    variants = {variant.sku: variant for variant in Variant.objects.filter(sku__in=skus).select_related("product")}
    sent = []
    for unit, share in zip(units, shares_of(to_pay, units, variants, order.currency), strict=True):
        goods = unit.new or unit.old
        variant = variants.get(goods.sku)
        require_on_offer(goods, variant)
        if unit.new and goods.price is None and variant:  # A stored exchange keeps only its difference.
            goods = goods.model_copy(update={"price": variant.price})
        sent.append(Unit(position=unit.position, old=unit.old, new=goods.charged_at(share)))
    replacement = Replacement(units=sent, address=order.address)
    shop, terms = current_shop(), terms_of_sending(order, replacement)
    replacement.by_staff = not (shop.keeps_here(order, terms) or shop.can_be_sent(order, terms))
    return replacement


def require_on_offer(goods: Goods, variant: Variant | None) -> None:
    """Of an item that is not in the catalogue, nothing is known."""
    if variant and variant.product.hidden:
        message = _("%(name)s is no longer on offer, so it cannot be sent. A refund is possible instead.")
        raise Refused(message % {"name": goods.name})
    if variant and not variant.available:
        message = _("%(name)s is out of stock, so it cannot be sent. A refund is possible instead.")
        raise Refused(message % {"name": goods.name})


def shares_of(to_pay: Decimal, units: list[Unit], variants: dict[str, Variant], currency: str) -> list[Decimal]:
    """It falls on the units that cost more, as each is taxed at its own rate."""
    prices = {sku: variant.price for sku, variant in variants.items()}
    rises = [max(ZERO, prices.get((u.new or u.old).sku, ZERO) - prices.get(u.old.sku, ZERO)) for u in units]
    weights = rises if any(rises) else [Decimal(1)] * len(units)
    marks = [portion(to_pay, so_far, sum(weights), currency) for so_far in accumulate(weights, initial=ZERO)]
    return [end - start for start, end in pairwise(marks)]


def for_exchange(order: Order, units: list[Unit], movements: list[Movement]) -> tuple[Replacement, list[Movement]]:
    """Its replacement, which takes over any payment, and the movements that are left for the order itself."""
    payment = next((movement for movement in movements if movement.kind == "payment"), None)
    replacement = replacement_for(order, units, payment.amount or ZERO if payment else ZERO)
    # Only our own ledger can charge a method that is on file. Anywhere else, the customer pays the new order.
    if payment and payment.method.code and not (current_shop().moves_money or replacement.by_staff):
        replacement.paid_by = payment
    return replacement, [movement for movement in movements if movement is not payment]


def terms_of_sending(order: Order, replacement: Replacement) -> Terms:
    return Terms(
        change=ShopWrite.REPLACEMENT, order_number=order.number, currency=order.currency, replacement=replacement
    )


def make_here(original: Order, replacement: Replacement) -> Order:
    """In a local shop. The caller holds the customer's lock."""
    lines = [
        Line(
            sku=goods.sku, name=goods.name, options=goods.options, quantity=quantity, unit_price=goods.price, total=due
        )
        for _old, goods, quantity, due in replacement.lines()
    ]
    order = Order.objects.create(
        number=free_number(original),
        replaces=original.number,
        customer_id=original.customer_id,
        status=Order.Status.UNPAID if replacement.to_pay and not replacement.paid_by else Order.Status.PAID,
        currency=original.currency,
        total=replacement.to_pay,
        discount=max(ZERO, sum(map(list_total, lines), ZERO) - replacement.to_pay) or None,
        placed_at=timezone.now().replace(microsecond=0),
        address=replacement.address,
        pick_up=original.pick_up,
        from_sheet=original.from_sheet,
    )
    for line in lines:
        line.order = order
    Line.objects.bulk_create(lines)
    if replacement.paid_by:
        Ledger(order).write([replacement.paid_by])
    return order


def free_number(original: Order) -> str:
    numbers = (f"{original.number[:190]}-R{n}" for n in count(1))
    return next(number for number in numbers if not Order.objects.filter(number_key=number_key(number)).exists())


def concerns_as_replacement(order: Order) -> list[Concern]:
    return [Concern(kind="replacement", name=order.replaces)] if order.replaces else []


def concerns_as_replaced(order: Order) -> list[Concern]:
    numbers = order.replacements().exclude(status=Order.Status.CANCELLED).values_list("number", flat=True)
    return [Concern(kind="replaced", name=", ".join(numbers))] if numbers else []


def concerns_about(order: Order) -> list[Concern]:
    """Why only staff can say what its units are worth: they were paid for elsewhere, or may be made good already."""
    if order.replaces:
        return concerns_as_replacement(order)
    sent = order.replacements().exclude(status=Order.Status.CANCELLED).prefetch_related("lines")
    units_sent = sum(line.quantity for each in sent for line in each.lines.all())
    settled = [entry for entry in order.returns.all() if entry.status == Return.Status.ACCEPTED]
    replaced = [entry for entry in settled if entry.sends_new_items]
    # The shop's own system may have sent it, or a restore from a backup has lost the report.
    if units_sent > sum(len(entry.skus_taken()) for entry in replaced):
        return concerns_as_replaced(order)
    return []
