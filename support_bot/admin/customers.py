"""Adds to the customer's page how they sign in, and exporting and erasing them."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.utils import quote, unquote
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.validators import validate_email
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from orders.admin import customers
from orders.common.errors import Refused, TooFast
from orders.models import Customer, Order, Return, ShopWrite
from support_bot.admin.common import viewable
from support_bot.chat.notifications import can_mail
from support_bot.identity import email_changes
from support_bot.limits import inbox_of
from support_bot.models import AddressProof
from support_bot.personal_data.conversations import conversations_of
from support_bot.personal_data.erasure import erase_customer
from support_bot.personal_data.export import export_customer

admin.site.unregister(Customer)


class CustomerForm(customers.CustomerForm):
    # An address that was typed, and that the customer has yet to agree to.
    proposed_email = ""

    def clean_email(self) -> str:
        old, new = self.instance.email, self.cleaned_data["email"]
        if self.instance._state.adding or new.lower() == old.strip().lower():
            return new
        if new:
            validate_email(new)
            refuse_staffs_address(new)
        if self.may_set_sign_in:
            return new
        if not (old and new and can_mail()):
            message = _("This needs the customer's agreement by e-mail, which cannot be had. Change it in the shop.")
            raise forms.ValidationError(message)
        self.proposed_email = new
        return old


def refuse_staffs_address(email: str) -> None:
    staff = User.objects.filter(Q(is_staff=True) | Q(is_superuser=True)).values_list("email", flat=True)
    if inbox_of(email) in map(inbox_of, staff):
        raise forms.ValidationError(_("This address belongs to staff, so it cannot sign in as a customer."))


@admin.register(Customer)
class CustomerAdmin(customers.CustomerAdmin):
    change_form_template = "desk/customer.html"
    form = CustomerForm

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        if customer := context["original"]:
            proofs = AddressProof.objects.filter(conversation__customer=customer, expires_at__gt=timezone.now())
            context["proofs"] = proofs.order_by("pk")
            context["email_change"] = email_changes.open_changes().filter(customer=customer).first()
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Customer, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        old = form.before.get("email", "")
        if form.proposed_email:
            email_changes.ask_to_change(obj, form.proposed_email)
            message = _("The e-mail address changes once the customer agrees. We have written to %(old)s.")
            messages.warning(request, message % {"old": old})
        elif change and obj.email.lower() != old.strip().lower():
            email_changes.after_changing(obj, old=old)

    def get_urls(self) -> list[URLPattern]:
        wrap = self.admin_site.admin_view
        return [
            path("proofs/<int:pk>/disconnect/", wrap(require_POST(self.disconnect_view)), name="disconnect"),
            path("<path:object_id>/export/", wrap(require_POST(self.export_view)), name="export-customer"),
            path("<path:object_id>/erase/", wrap(self.erase_view), name="erase-customer"),
            *super().get_urls(),
        ]

    def export_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        if not request.user.has_perm("orders.export_customer"):
            raise PermissionDenied
        customer = viewable(self, request, unquote(object_id))
        self.log_change(request, customer, _("Exported the customer's data."))
        headers = {"Content-Disposition": 'attachment; filename="customer.json"'}
        return HttpResponse(export_customer(customer), content_type="application/json", headers=headers)

    def erase_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        if not request.user.has_perm("orders.erase_customer"):
            raise PermissionDenied
        customer = viewable(self, request, unquote(object_id))
        context = {"title": _("Erase %(name)s") % {"name": customer}, "opts": self.opts, "customer": customer}
        if request.POST.get("understood"):
            try:
                keeper = erase_customer(customer, wait=False)
            except (Refused, TooFast) as refusal:
                context["error"] = refusal
            else:
                assert keeper
                self.log_change(request, keeper, _("The customer has been erased."))
                messages.success(request, _("The customer has been erased."))
                return redirect("admin:orders_customer_change", quote(keeper.pk))
        return render(request, "desk/erase.html", self.admin_site.each_context(request) | context | at_stake(customer))

    def disconnect_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        proof = get_object_or_404(AddressProof, pk=pk)
        customer = proof.conversation.customer
        assert customer
        proof.delete()
        done = _("Disconnected: %(address)s") % {"address": proof.address}
        self.log_change(request, customer, done)
        messages.success(request, done)
        return redirect("admin:orders_customer_change", quote(customer.pk))


def at_stake(customer: Customer) -> dict[str, object]:
    sharing = Customer.objects.filter(email__iexact=customer.email).exclude(email="").exclude(pk=customer.pk)
    under_way = Q(status__in=[Order.Status.UNPAID, Order.Status.PAID, Order.Status.SHIPPED])
    under_way |= Q(returns__status=Return.Status.REQUESTED) | Q(shop_writes__status__in=ShopWrite.OPEN)
    return {
        "orders": customer.orders.count(),
        "conversations": conversations_of(customer).count(),
        "under_way": customer.orders.filter(under_way).distinct().order_by("pk"),
        "sharing": sharing,
    }
