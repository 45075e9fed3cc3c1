"""The page on which a supervisor runs the team."""

from typing import cast

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import Group, User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_POST

from orders.common.errors import Refused, ShopError
from support_bot import limits
from support_bot.chat.handoff import staff_name
from support_bot.desk import team
from support_bot.desk.roles import desk_roles, role_name
from support_bot.identity.staff import link_for, link_terms, mail_link
from support_bot.identity.two_step import authenticators
from support_bot.mail import can_mail

INVITATIONS_AN_HOUR = 30
ACTS = {
    "deactivate": (team.deactivate, _("%(name)s is deactivated. Their conversations are back in the queue.")),
    "reactivate": (team.reactivate, _("%(name)s can sign in again.")),
    "reset-two-step": (team.reset_two_step, _("Two-step sign-in is off for %(name)s.")),
}


class AddressForm(forms.Form):
    # The address becomes the user name, which holds no more.
    email = forms.EmailField(label=_("E-mail address"), max_length=150)

    def clean_email(self) -> str:
        return User.normalize_username(cast(str, self.cleaned_data["email"])).lower()


class RoleForm(forms.Form):
    role = forms.ModelChoiceField(desk_roles())


class InvitationForm(AddressForm, RoleForm):
    name = forms.CharField(label=_("Name (optional)"), max_length=150, required=False)


def row_of(member: User, actor: User, with_two_step: set[int]) -> dict[str, object]:
    return {
        "member": member,
        "name": staff_name(member),
        "roles": [role_name(group) for group in member.groups.all()],
        "invited": team.is_invited(member),
        "two_step": member.pk in with_two_step,
        "manageable": team.may_manage(actor, member),
    }


@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest) -> HttpResponse:
    form = InvitationForm(request.POST if request.method == "POST" else None)
    if invited(request, form):
        return redirect("team")
    context = admin.site.each_context(request) | team_context(request, form) | {"title": _("Team")}
    return render(request, "team/page.html", context)


def invited(request: HttpRequest, form: InvitationForm) -> bool:
    actor = cast(User, request.user)
    if form.is_valid():
        try:
            count_invitation(actor)
            pass_on_link(request, team.invite(actor, **form.cleaned_data))
        except ShopError as refusal:
            form.add_error(None, str(refusal))
    return form.is_valid()


def team_context(request: HttpRequest, form: InvitationForm) -> dict[str, object]:
    actor = team.members().get(pk=cast(User, request.user).pk)
    with_two_step = set(authenticators().values_list("user", flat=True))
    return {
        "form": form,
        "rows": [row_of(member, actor, with_two_step) for member in team.members().order_by("-is_active", "username")],
        "roles": [(role, role_name(role)) for role in team.roles_granted_by(actor)],
        "invitation": request.session.pop("invitation", None),
        "link_terms": link_terms(),
        "can_mail": can_mail(),
    }


@require_POST
def act_on(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        carry_out(request, request.POST.get("act", ""), get_object_or_404(team.members(), pk=pk))
    except ShopError as refusal:
        messages.error(request, str(refusal))
    return redirect("team")


def carry_out(request: HttpRequest, act: str, member: User) -> None:
    actor = cast(User, request.user)
    if act == "invite":
        count_invitation(actor)
        team.invite_again(actor, member)
        pass_on_link(request, member)
    elif act == "role":
        role = chosen_role(request)
        team.change_role(actor, member, role)
        report(request, member, _("%(name)s is now: %(role)s.") % {"name": staff_name(member), "role": role_name(role)})
    elif act in ACTS:
        change, outcome = ACTS[act]
        change(actor, member)
        report(request, member, outcome % {"name": staff_name(member)})
    else:
        raise Refused(_("Choose what to do with this member of staff."))


def chosen_role(request: HttpRequest) -> Group:
    form = RoleForm(request.POST)
    if not form.is_valid():
        raise Refused(_("Choose a role from the list."))
    return cast(Group, form.cleaned_data["role"])


def count_invitation(actor: User) -> None:
    limits.count("invitations", actor.pk, limit=INVITATIONS_AN_HOUR, seconds=3600)


def pass_on_link(request: HttpRequest, member: User) -> None:
    if can_mail():
        mail_link(member)
    else:
        request.session["invitation"] = {"email": member.email, "link": link_for(member)}
    report(request, member, _("You have invited %(email)s.") % {"email": member.email})


def report(request: HttpRequest, member: User, outcome: str) -> None:
    """To the supervisor now, and in the user's history in admin."""
    messages.success(request, outcome)
    admin.site.get_model_admin(User).log_change(request, member, outcome)
