"""Adds to the customer's page who has proved, on a channel, to be that customer."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.utils import quote
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from orders.admin import customers
from orders.models import Customer
from support_bot.models import AddressProof

admin.site.unregister(Customer)


@admin.register(Customer)
class CustomerAdmin(customers.CustomerAdmin):
    change_form_template = "desk/customer.html"

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        if customer := context["original"]:
            proofs = AddressProof.objects.filter(conversation__customer=customer, expires_at__gt=timezone.now())
            context["proofs"] = proofs.order_by("pk")
        return super().render_change_form(request, context, *args, **kwargs)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.disconnect_view))
        return [path("proofs/<int:pk>/disconnect/", view, name="disconnect"), *super().get_urls()]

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
