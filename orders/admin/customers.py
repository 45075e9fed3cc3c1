from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from orders.admin.common import AddressField, FixedOnceSaved, ShopForm
from orders.admin.history import AccountHistoryInline, RecordsEdits, UnchangedSinceOpened
from orders.admin.inlines import PagedInline
from orders.models import Customer, PaymentMethod


class PaymentMethodForm(ShopForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["code"].disabled = bool(self.instance.pk)


class PaymentMethodInline(PagedInline):
    model = PaymentMethod
    form = PaymentMethodForm
    can_delete = False  # The ledger names it, and a refund may still be owed to it.


class CustomerForm(UnchangedSinceOpened):
    address = AddressField(label=_("Default address"))

    class Meta:
        help_texts = {"wechat_openid": _("The WeChat user with this openid can see and change this customer's orders.")}

    def clean_user(self) -> User | None:
        """Whoever signs in to the account chats as this customer, and confirms changes in their name."""
        user: User | None = self.cleaned_data["user"]
        if user and "user" in self.changed_data and (user.is_staff or user.is_superuser):
            raise forms.ValidationError(_("This account belongs to staff, so it cannot sign in as a customer."))
        return user


@admin.register(Customer)
class CustomerAdmin(FixedOnceSaved, RecordsEdits):
    form = CustomerForm
    list_display = ["id", "name", "email", "phone"]
    search_fields = ["id", "name", "email", "phone", "=wechat_openid"]
    ordering = ["id"]
    raw_id_fields = ["user"]
    inlines = [PaymentMethodInline, AccountHistoryInline]
