"""How much the assistant may settle with no staff."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from orders.allowances import shop_currency
from orders.shops import connected_shop
from support_bot.ops.stored_settings import fixed_settings, stored_texts
from support_bot.owner.setup.forms import StepForm, posted
from support_bot.owner.setup.step import Step

GOODWILL, REFUNDS = "SUPPORT_GOODWILL_UP_TO", "SUPPORT_AUTO_REFUND_UP_TO"
QUESTIONS = {
    GOODWILL: _("When an item is broken, wrong or lost, how much may one customer get in a year without asking you?"),
    "SUPPORT_PHOTO_NEEDED": _("Only if they send a photo of a damaged or wrong item"),
    "SUPPORT_LOST_AFTER_DAYS": _("After how many days with no tracking news is a parcel lost?"),
    "SUPPORT_DELIVERED_WAIT_DAYS": _("If tracking says delivered and nothing came, how many days should they wait?"),
    "SUPPORT_APPROVE_RETURNS_UP_TO": _("Up to what worth may a return be approved without asking you?"),
    "SUPPORT_RETURN_INSTRUCTIONS": _("Where should a customer send the items, once a return is approved?"),
    REFUNDS: _("When an order is cancelled or changed, how much may be refunded without asking you?"),
}


class LimitsForm(StepForm):
    def changed_texts(self) -> dict[str, str]:
        """A limit that is left at 0 is an answer too."""
        answered = {GOODWILL: self.cleaned_data.get(GOODWILL) or "0"} if self.is_unset(GOODWILL) else {}
        return super().changed_texts() | answered


def page(request: HttpRequest) -> HttpResponse:
    asked = [name for name in QUESTIONS if name != REFUNDS or connected_shop()]
    form = LimitsForm(asked, posted(request))
    for name in asked:
        form.fields[name].label = QUESTIONS[name]
    if form.saved_for(request):
        return redirect("setup-step", "help")
    return TemplateResponse(request, "owner/setup/limits.html", {"form": form, "currency": shop_currency()})


STEP = Step(
    "limits",
    _("Your limits"),
    _("What the assistant may settle by itself. Anything more comes to your team, to decide with one click."),
    page,
    is_done=lambda: GOODWILL in stored_texts() or GOODWILL in fixed_settings(),
)
