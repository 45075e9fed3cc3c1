from django.conf import settings
from django.db import models
from django.db.models.functions import Upper
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from orders.money import MoneyField

# How the ID begins of the nameless customer who keeps an erased person's orders.
ERASED = "erased:"
# How the ID begins of a buyer whom the shop does not name. Each has one order.
GUEST = "guest:"


class Imported(models.Model):
    """Remembers what the shop's own system last said, so that an import applies only what is new."""

    imported = models.TextField(editable=False, default="")
    import_digests = models.JSONField(editable=False, default=list)

    class Meta:
        abstract = True


class Customer(Imported):
    id = models.CharField(_("ID"), primary_key=True, max_length=200)
    name = models.CharField(_("name"), max_length=200, blank=True)
    email = models.CharField(_("e-mail"), max_length=200, blank=True)
    phone = models.CharField(_("phone"), max_length=200, blank=True)
    wechat_openid = models.CharField(_("WeChat openid"), max_length=200, blank=True, db_default="", default="")
    address = models.JSONField(_("default address"), null=True, blank=True)
    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, verbose_name=_("sign-in account")
    )
    # When a connector last read the customer's own record, as against an order of theirs.
    read_at = models.DateTimeField(null=True, editable=False)
    # When they changed their name or phone here. An order from before then does not bring the old ones back.
    details_changed_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        indexes = [
            models.Index(fields=["wechat_openid"], name="customers_by_openid"),
            models.Index(Upper("email"), name="customers_by_email"),  # As `iexact` compares it.
        ]
        verbose_name = _("customer")
        verbose_name_plural = _("customers")
        permissions = [
            ("export_customer", gettext_noop("Can export a customer's data")),
            ("erase_customer", gettext_noop("Can erase a customer")),
            ("set_sign_in", gettext_noop("Can set who signs in as a customer")),
        ]

    def __str__(self) -> str:
        return str(_("Erased customer")) if self.is_erased else self.name or self.id

    @property
    def is_erased(self) -> bool:
        return self.id.startswith(ERASED)


class ErasedKey(models.Model):
    """The digest of an ID or an e-mail address that was erased, by which a later import is kept from storing it."""

    digest = models.CharField(primary_key=True, max_length=64)
    keeper = models.ForeignKey(Customer, models.CASCADE, related_name="+")
    erased_on = models.DateField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.digest


class PaymentMethod(models.Model):
    class Kind(models.TextChoices):
        CARD = "card", _("Card")
        PAYPAL = "paypal", _("PayPal")
        ALIPAY = "alipay", _("Alipay")
        WECHAT = "wechat", _("WeChat Pay")
        GIFT_CARD = "gift_card", _("Gift card")
        OTHER = "other", _("Original payment method")

    customer = models.ForeignKey(Customer, models.CASCADE, related_name="payment_methods", db_index=False)
    code = models.CharField(_("ID"), max_length=200)
    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    label = models.CharField(_("label"), max_length=200, blank=True)
    balance = MoneyField(_("balance"), null=True, blank=True)
    currency = models.CharField(_("currency"), max_length=3, blank=True)

    class Meta:
        ordering = ["id"]
        verbose_name = _("payment method")
        verbose_name_plural = _("payment methods")
        constraints = [
            models.UniqueConstraint(fields=["customer", "code"], name="one_method_per_code"),
            models.CheckConstraint(condition=models.Q(balance__gte=0), name="balance_is_not_negative"),
        ]

    def __str__(self) -> str:
        return self.label or self.get_kind_display()
