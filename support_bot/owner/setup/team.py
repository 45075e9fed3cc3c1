"""Invitations. The Team page does the rest."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from support_bot.desk.views.access import needing
from support_bot.desk.views.team import InvitationForm, invited, team_context
from support_bot.identity.staff import active_staff
from support_bot.owner.setup.forms import posted
from support_bot.owner.setup.step import Step


def page(request: HttpRequest) -> HttpResponse:
    form = InvitationForm(posted(request))
    if invited(request, form):
        return redirect("setup-step", STEP.name)
    return TemplateResponse(request, "owner/setup/team.html", team_context(request, form))


STEP = Step(
    "team",
    _("Your team"),
    _("Customers can always ask for a person. If you answer them alone, skip this step."),
    needing("manage_team", page),
    is_done=lambda: active_staff().count() > 1,
)
