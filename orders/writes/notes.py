"""The note that a write leaves on the order in the shop. It is sent on its own, so it cannot hold up the write."""

from dataclasses import replace

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders.changes import describe_terms, label_of
from orders.common.database import release_connection
from orders.models import Delivery, ShopWrite
from orders.outbox import Kind, register
from orders.shops import connected_shop
from orders.shops.base import ShopOrder, Write
from orders.shops.moving import require_known_address
from orders.terms import Terms


def as_given_to_connector(write: ShopWrite, order: ShopOrder) -> Write:
    return Write(
        key=str(write.pk),
        terms=Terms.model_validate(write.terms),
        before=write.before or order.record,
        first_tried_at=write.first_tried_at or write.created_at,
        amount=write.amount,
        follows=write.follows.change if write.follows else "",
        before_the_change=write.follows.before if write.follows else None,
        tries=write.tries,
    )


def leave_note_later(write: ShopWrite) -> None:
    if write.order and write.order.shop_id:
        NOTE.add(subject=f"order {write.order.number}", event=write.change, body=str(write.pk))


def send_note(delivery: Delivery) -> None:
    write = ShopWrite.objects.select_related("order", "follows").filter(pk=delivery.body).first()
    shop = connected_shop()
    if not (shop and write and write.order and write.order.shop_id):
        return
    is_done, terms = write.status == ShopWrite.Status.DONE, Terms.model_validate(write.terms)
    is_waiting = not is_done or (terms.report and terms.report.for_staff)
    heading = _("Waiting for staff: %(change)s") if is_waiting else _("Done through customer service: %(change)s")
    lines = [heading % {"change": label_of(write.change)}]
    rows = describe_terms(terms)
    # Whoever packs a replacement has only that order in view, and its total alone would look like a mistake.
    made = write.order_made() if write.is_replacement else None
    if made:
        rows = [(_("Original order"), write.order.number), *rows]
    lines += [f"{label}: {value}" for label, value in rows]
    if write.conversation_id:
        lines.append(f"{settings.SUPPORT_PUBLIC_URL}/admin/support_bot/conversation/{write.conversation_id}/change/")
    require_known_address(shop)
    release_connection()
    # A note with the write's own mark shows that it has landed, so one that only asks for it gets another.
    key = str(write.pk) if is_done else f"asked-{write.pk}"
    for shop_id in (write.order.shop_id, made and made.shop_id):
        order = shop.read_order(shop_id) if shop_id else None
        if order:
            shop.leave_note(order, replace(as_given_to_connector(write, order), key=key), "\n".join(lines))


NOTE = register(Kind("shop_note", gettext_lazy("Note in the shop"), send_note, [10, 60, 600, 3600, 6 * 3600]))
