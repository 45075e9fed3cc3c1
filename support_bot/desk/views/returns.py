"""The page on which staff decide a return."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from orders.admin.second_look import SecondLook, ask_again
from orders.changes.after_delivery import Review, goods_in, settled_by, terms_of_accepting
from orders.changes.ledger import Ledger
from orders.changes.minimum_spends import minimums_missed
from orders.changes.replacements import concerns_about
from orders.changes.return_steps import is_overdue
from orders.changes.second_look import doubt_about_return
from orders.common.errors import Refused, TooFast
from orders.models import Return
from orders.money import format_money
from orders.shops import current_shop
from orders.terms import Terms
from support_bot.cards.returns import progress
from support_bot.desk.returns import approve_return, review_return
from support_bot.desk.views.evidence import evidence_for
from support_bot.models import Author, Turn


class DecisionForm(forms.Form):
    decision = forms.ChoiceField(
        choices=[(name, "") for name in ("approve", "received", "accept", "settled", "reject")]
    )
    declined = forms.TypedMultipleChoiceField(
        label=_("Tick any item that has not come back, or that you do not accept"),
        required=False,
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
    )
    label = forms.FileField(label=_("Shipping label (optional)"), required=False)
    unsellable = forms.BooleanField(label=_("Do not put the items back in stock"), required=False)
    # The page sends it only if it showed the refund, so that selling out meanwhile never turns goods into money.
    refund_instead = forms.BooleanField(required=False)
    # A text box, as a browser's number box drops or blocks a slip without saying why.
    refund = forms.DecimalField(
        label=_("Amount to refund"),
        required=False,
        max_digits=15,
        widget=forms.TextInput({"inputmode": "decimal", "autocomplete": "off"}),
    )
    # The amount that staff have ticked as right. With another amount they are asked again.
    checked = forms.CharField(required=False)
    reason = forms.CharField(
        label=_("Note to the customer"),
        help_text=_("Needed if you change the amount or accept only a part."),
        required=False,
        max_length=1000,
        widget=forms.Textarea({"rows": 3}),
    )

    def __init__(self, *args: Any, items: Sequence[str] = (), **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        cast(forms.ChoiceField, self.fields["declined"]).choices = list(enumerate(items))

    def clean(self) -> None:
        data = self.cleaned_data
        if data.get("decision") == "approve" and (data.get("declined") or data.get("refund") is not None):
            raise forms.ValidationError(_("Approval is for the whole request. Set the rest when the items arrive."))
        if data.get("decision") != "approve" and data.get("label"):
            raise forms.ValidationError(_("A shipping label goes only with an approval."))

    def carry_out(self, entry: Return, user: User) -> None:
        data = self.cleaned_data
        if data["decision"] == "approve":
            approve_return(entry, user=user, note=data["reason"], label=data["label"])
        else:
            review_return(entry, self.review(), user=user)

    def review(self) -> Review:
        data = self.cleaned_data
        return Review(
            accept=data["decision"] != "reject",
            received=data["decision"] == "received",
            restock=not data["unsellable"],
            settled=data["decision"] == "settled",
            refund=data["refund"],
            refund_instead=data["refund_instead"],
            reason=data["reason"],
            declined=data["declined"],
        )


def terms_of(entry: Return) -> Terms | None:
    """What was decided or, until then, what accepting it as it stands would come to. `Refused` if it cannot be."""
    if entry.decision:
        return Terms.model_validate(entry.decision)
    return terms_of_accepting(entry) if entry.status in Return.OPEN else None


def particulars(entry: Return) -> dict[str, object]:
    items = [goods.describe(entry.order.currency) for goods in goods_in(entry)]
    obstacle = ""
    try:
        terms = terms_of(entry)
    except Refused as refusal:
        obstacle = str(refusal)
        try:
            terms = terms_of_accepting(entry, refund_instead=True)
        except Refused:
            return {"items": items, "obstacle": obstacle}
    if not terms:
        return {"items": items}
    if entry.decision:
        return {"items": items, "rows": terms.describe()}
    missed = minimums_missed(entry.order, terms.units) if entry.kind == Return.Kind.RETURN else []
    return {
        "obstacle": obstacle,
        "refund_instead": terms.refund_instead,
        "concerns": [concern.describe(terms.currency) for concern in missed + concerns_about(entry.order)],
        "items": [unit.old.describe(terms.currency) for unit in terms.units],
        "rows": terms.describe(),
        "may_split": entry.kind != Return.Kind.EXCHANGE and len(items) > 1,
        "may_set_refund": not (terms.to_pay or (terms.report and terms.replacement)),
        "settled_by": settled_by(entry, terms),
        "needs_amount": any(movement.amount is None for movement in terms.movements),
    }


def worth_of(entry: Return) -> Decimal | None:
    """What goes back to the customer, or is below zero if they pay."""
    try:
        terms = None if entry.status in (Return.Status.REJECTED, Return.Status.LAPSED) else terms_of(entry)
    except Refused:
        return None
    if not terms or any(each.amount is None for each in terms.movements):
        return None
    return terms.sum_of("refund") - terms.to_pay


def second_look(entry: Return, form: DecisionForm) -> SecondLook | None:
    data = form.cleaned_data
    if data["decision"] not in ("accept", "received") or data["refund"] is None:
        return None
    doubt = doubt_about_return(entry, data["refund"], data["declined"])
    return ask_again(doubt, data["refund"], entry.order.currency, checked=data["checked"])


def files_sent_with(entry: Return) -> list[object]:
    """All that the customer sent in the conversation, as a photo often follows the request."""
    turns = Turn.objects.filter(conversation=entry.conversation_id, author=Author.CUSTOMER, attachments__isnull=False)
    return [file for turn in turns for file in turn.attachments or []]


def page(request: HttpRequest, entry: Return) -> HttpResponse:
    may_decide = request.user.has_perm("orders.change_return")
    context = particulars(entry)
    form = DecisionForm(
        request.POST or None, request.FILES or None, items=cast(list[str], context["items"]), label_suffix=""
    )
    if entry.kind == Return.Kind.PROBLEM:
        form.fields["declined"].label = _("Tick any item that you do not accept")
    if request.method == "POST" and not may_decide:
        raise PermissionDenied
    context["second_look"] = form.is_valid() and second_look(entry, form)
    if form.is_valid() and not context["second_look"]:
        try:
            form.carry_out(entry, cast(User, request.user))
        except (Refused, TooFast) as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("The decision is recorded."))
            return redirect(request.path)
    ledger, currency = Ledger(entry.order), entry.order.currency
    context |= {"entry": entry, "form": form, "may_decide": may_decide, "title": str(entry), "opts": Return._meta}
    if entry.conversation_id and request.user.has_perm("support_bot.view_conversation"):
        context["files"] = files_sent_with(entry)
    context["write"] = write = entry.shop_writes.filter(follows=None).last()
    context["is_with_the_shop"] = write and write.status in (write.Status.APPLYING, write.Status.BY_HAND)
    context["progress"], context["is_open"] = progress(entry), entry.status in Return.OPEN
    context["is_sent_back"] = entry.kind != Return.Kind.PROBLEM
    context["evidence"] = entry.kind == Return.Kind.PROBLEM and evidence_for(entry)
    context["is_overdue"] = Return.objects.filter(is_overdue(), pk=entry.pk).exists()
    context["has_stock"] = current_shop().moves_money
    context["left"] = format_money(ledger.net, currency)
    context["ledger"] = [
        (row.get_kind_display(), format_money(row.amount, currency), ledger.methods.get(row.method, row.method))
        for row in entry.order.payments.all()
    ]
    return render(request, "desk/return.html", admin.site.each_context(request) | context)
