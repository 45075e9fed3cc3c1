from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import format_lazy
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from orders.common.errors import Refused
from support_bot.owner.views.teach import EditForm, refused, render_teaching
from support_bot.teaching import editing
from support_bot.teaching.content import (
    MAX_NAME_LENGTH,
    MAX_PROCEDURES,
    MAX_STEPS_LENGTH,
    MAX_WHEN_LENGTH,
    Procedure,
    make_procedure,
)
from support_bot.teaching.starters import starters
from support_bot.teaching.versions import draft


class ProcedureForm(EditForm):
    name = forms.CharField(label=_("Short name"), max_length=MAX_NAME_LENGTH)
    when = forms.CharField(
        label=_("When does it apply?"),
        help_text=_("One sentence. The assistant goes by this alone to decide whether to read the steps."),
        max_length=MAX_WHEN_LENGTH,
    )
    steps = forms.CharField(
        label=_("What should the assistant do?"),
        help_text=format_lazy(
            _("Write the steps as you would for a new colleague, in at most {count} characters."),
            count=MAX_STEPS_LENGTH,
        ),
        widget=forms.Textarea({"rows": 10}),
    )

    def procedure(self) -> Procedure:
        return make_procedure(self.cleaned_data["name"], self.cleaned_data["when"], self.cleaned_data["steps"])


def listing(request: HttpRequest) -> HttpResponse:
    current = draft()
    context = {
        "title": _("Procedures"),
        "procedures": current.procedures,
        "starters": [each for each in starters(get_language()).procedures if not current.procedure(each.name)],
        "limit": MAX_PROCEDURES,
    }
    return render_teaching(request, "procedures", context)


def edit(request: HttpRequest, name: str = "") -> HttpResponse:
    saved, theirs = draft().procedure(name), None
    # What is posted for one that has just been removed is not thrown away.
    if name and not saved and request.method != "POST":
        raise Http404
    initial = {**vars(saved), "seen": saved.digest} if saved else {"when": request.GET.get("when", "")}
    form = ProcedureForm(request.POST or None, initial=initial)
    if form.is_valid():
        try:
            if form.cleaned_data["seen"]:
                editing.change_procedure(name, form.procedure(), seen=form.cleaned_data["seen"])
            else:
                editing.add_procedure(form.procedure())
        except Refused as refusal:
            form = refused(form, refusal, now_seen=saved.digest if saved else "")
            if saved and isinstance(refusal, editing.ChangedMeanwhile):
                theirs = f"{saved.when}\n\n{saved.steps}"
        else:
            messages.success(request, _("Saved to the draft."))
            return redirect("teach-procedures")
    context = {"title": name or _("New procedure"), "form": form, "saved": saved, "theirs": theirs}
    return render_teaching(request, "procedure", context)


@require_POST
def remove(request: HttpRequest, name: str) -> HttpResponse:
    try:
        editing.remove_procedure(name, seen=request.POST.get("seen", ""))
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, _("Removed from the draft."))
    return redirect("teach-procedures")


@require_POST
def add_starter(request: HttpRequest) -> HttpResponse:
    procedure = starters(get_language()).procedure(request.POST.get("name", ""))
    if not procedure:
        raise Http404
    try:
        editing.add_procedure(procedure)
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, _("Added to the draft. Check that its steps suit your shop."))
    return redirect("teach-procedures")
