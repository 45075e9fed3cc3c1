"""An order's items in admin. The sums follow an edit, so that each unit stays worth what was paid for it."""

from decimal import Decimal
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from orders.admin.common import OptionsField, ShopForm
from orders.admin.inlines import PagedFormSet
from orders.changes.lines import restate_sums
from orders.changes.units import units_in
from orders.models import Line, Order
from orders.money import round_money
from orders.pricing import ZERO, added_tax, list_total, paid_totals


class LineForm(ShopForm):
    options = OptionsField(label=_("Options"), required=False)

    def clean(self) -> dict[str, Any]:
        line: dict[str, Any] = super().clean()
        if "quantity" in line and (line.get("shipped_quantity") or 0) > line["quantity"]:
            self.add_error("shipped_quantity", _("More units cannot have shipped than were ordered."))
        return line


class Sums:
    """An order's lines and sums as they are stored, before an edit."""

    def __init__(self, pk: int) -> None:
        self.order = Order.objects.prefetch_related("lines", "returns").get(pk=pk)
        self.lines = {line.pk: line for line in self.order.lines.all()}
        self.paid = dict(zip(self.lines, paid_totals(self.order), strict=True))

    def add_up(self) -> bool:
        """Whether the lines account for the total. If not, one that is added may be one that the total already has."""
        order, lines = self.order, self.lines.values()
        charged = sum((line.total if line.total is not None else list_total(line) for line in lines), ZERO)
        listed = sum(map(list_total, lines), ZERO) - (order.discount or ZERO) + added_tax(order)
        return order.total - (order.shipping_fee or ZERO) in (charged, listed)

    def charge_for(self, line: Line) -> Decimal | None:
        """At its new quantity and price, with the discount and tax that it had."""
        old, paid = self.lines.get(line.pk), self.paid.get(line.pk)
        if line.total is not None and (not old or line.total != old.total):
            return line.total
        if old and paid is not None and list_total(old) and line.unit_price is not None:
            return round_money(paid * list_total(line) / list_total(old), self.order.currency)
        if old and paid is not None and old.quantity and (line.total is not None or line.unit_price == old.unit_price):
            return round_money(paid * line.quantity / old.quantity, self.order.currency)
        return None if line.unit_price is None else list_total(line)


class LineFormSet(PagedFormSet):
    """Its `sums` are read before the order's own form is saved."""

    sums: Sums | None = None
    # Set by saving, where the total was left although lines came or went.
    has_left_the_total = False

    def clean(self) -> None:
        super().clean()
        if self.instance.pk and self.has_changed():
            self.sums = Sums(self.instance.pk)
            self.require_returns_to_keep_their_units(self.sums.order)

    def require_returns_to_keep_their_units(self, order: Order) -> None:
        """A return names a line by its SKU or, if it has none, by its position."""
        removed = {form.instance.pk for form in self.deleted_forms}
        quantities = {form.instance.pk: form.instance.quantity for form in self.initial_forms}
        has_moved_up = False
        for line, taken in zip(order.lines.all(), units_in(order, order.returns.all()), strict=True):
            has_moved_up |= line.pk in removed
            left = 0 if line.pk in removed else quantities.get(line.pk, line.quantity)
            if taken > left or (taken and has_moved_up and not line.sku):
                message = _("A return or an exchange names %(name)s, and this edit would take its units away.")
                raise forms.ValidationError(message % {"name": line.name})

    def save(self, commit: bool = True) -> list[Line]:
        saved = super().save(commit)
        if self.sums:
            self.follow_the_edit(self.sums)
        return saved

    def follow_the_edit(self, before: Sums) -> None:
        order, lines = self.instance, list(Line.objects.filter(order=self.instance))
        charges = {line.pk: before.charge_for(line) for line in lines}
        counted = charges.keys() | before.paid.keys() if before.add_up() else charges.keys() & before.paid.keys()
        # A price that is filled in for the first time was in the total all along.
        counted -= {pk for pk, paid in before.paid.items() if paid is None}
        growth = sum(((charges.get(pk) or ZERO) - (before.paid.get(pk) or ZERO) for pk in counted), ZERO)
        is_total_typed = order.total != before.order.total
        self.has_left_the_total = not is_total_typed and not counted >= charges.keys() ^ before.paid.keys()
        for line in lines:
            # One that has no total of its own gets one where its share would otherwise shift.
            is_shifting = bool(growth) and not is_total_typed and charges[line.pk] != list_total(line)
            if line.total != charges[line.pk] and (line.total is not None or is_shifting):
                Line.objects.filter(pk=line.pk).update(total=charges[line.pk])
        if not growth or is_total_typed:
            return
        total = max(ZERO, order.total + growth)
        if all(getattr(order, name) == getattr(before.order, name) for name in ("tax", "discount", "shipping_fee")):
            listed = [sum((list_total(line) for line in side), ZERO) for side in (before.lines.values(), lines)]
            restate_sums(order, total, *listed)
        else:
            order.total = total
            order.save(update_fields=["total"])
