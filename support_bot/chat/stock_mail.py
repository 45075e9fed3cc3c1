"""The one mail that says an item is back. The catalogue itself is watched, so it does not matter what restocked it."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders.changes.stock_alerts import name_of
from orders.models import Delivery, StockAlert, Variant
from orders.money import format_money
from orders.outbox import Kind, register
from support_bot.mail import BACKOFF_SECONDS, can_mail, mail

QUEUED_AT_ONCE = 200


def in_stock() -> QuerySet[Variant]:
    return Variant.objects.filter(available=True, backordered=False, product__hidden=False)


def queue_stock_mail() -> None:
    if not can_mail():
        return
    due = StockAlert.objects.current().filter(is_queued=False, sku__in=in_stock().values("sku"))
    for pk in due.values_list("pk", flat=True)[:QUEUED_AT_ONCE]:
        with transaction.atomic():
            if due.filter(pk=pk).update(is_queued=True):
                STOCK_MAIL.add(subject=f"alert {pk}", event=str(pk))


def send_stock_mail(delivery: Delivery) -> None:
    row = StockAlert.objects.current().filter(pk=delivery.event)
    alert = row.select_related("customer").first()
    if not alert:
        return
    variant = in_stock().select_related("product").filter(sku=alert.sku).first()
    if not variant:  # It has sold out again meanwhile.
        row.update(is_queued=False)
        return
    with translation.override(alert.language):
        news = _("%(item)s is back in stock, at %(price)s.")
        paragraphs = [
            news % {"item": name_of(variant), "price": format_money(variant.price, variant.currency)},
            variant.product.url,
            _("You asked us to tell you. We have not set one aside, and will not write about it again."),
        ]
        subject = _("Back in stock: %(item)s") % {"item": " ".join(variant.product.name.split())[:100]}
        if alert.customer.email:
            mail(subject, list(filter(None, paragraphs)), [alert.customer.email])
    row.delete()


def forget_expired_alerts() -> None:
    StockAlert.objects.filter(expires_at__lte=timezone.now()).delete()


STOCK_MAIL = register(Kind("back in stock", gettext_lazy("E-mail to a customer"), send_stock_mail, BACKOFF_SECONDS))
