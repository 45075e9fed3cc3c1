from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from orders.admin.common import ReadOnly
from orders.changes.after_delivery import terms_of_accepting
from orders.errors import Refused
from orders.models import Return
from support_bot.admin.common import viewable
from support_bot.desk.returns import review_return


class DecisionForm(forms.Form):
    decision = forms.ChoiceField(choices=[("accept", ""), ("settled", ""), ("reject", "")])
    refund = forms.DecimalField(
        label=_("Amount to refund"), required=False, min_value=0, max_digits=14, decimal_places=2
    )
    reason = forms.CharField(
        label=_("Note to the customer"), required=False, max_length=1000, widget=forms.Textarea({"rows": 2})
    )


@admin.register(Return)
class ReturnAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ["order", "order__customer", "kind", "status"]
    list_filter = ["status", "kind"]
    list_select_related = ["order__customer"]
    search_fields = ["order__number"]
    ordering = ["-status", "-id"]

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        entry = viewable(self, request, object_id)
        may_decide = request.user.has_perm("orders.change_return")
        form = DecisionForm(request.POST or None)
        if request.method == "POST" and not may_decide:
            raise PermissionDenied
        if form.is_valid():
            decision = form.cleaned_data.pop("decision")
            try:
                review_return(
                    entry,
                    accept=decision != "reject",
                    settled=decision == "settled",
                    user=cast(User, request.user),
                    **form.cleaned_data,
                )
                messages.success(request, _("The decision is recorded."))
            except Refused as refusal:
                messages.error(request, str(refusal))
            return redirect(request.path)
        context = {"entry": entry, "form": form, "may_decide": may_decide, "title": str(entry), "opts": self.opts}
        if entry.status == Return.Status.REQUESTED:
            try:
                terms = terms_of_accepting(entry)
                context |= {"rows": terms.describe(), "needs_amount": any(m.amount is None for m in terms.movements)}
            except Refused as refusal:
                context["obstacle"] = str(refusal)
        return render(request, "desk/return.html", self.admin_site.each_context(request) | context)
