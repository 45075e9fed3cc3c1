from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from orders.common.errors import Refused
from support_bot.owner.views.teach import EditForm, refused, render_teaching
from support_bot.teaching.content import MAX_GUIDANCE_LENGTH, digest_of
from support_bot.teaching.editing import ChangedMeanwhile, save_guidance
from support_bot.teaching.versions import draft

EXAMPLE = _(
    "For example:\nYour name is Robin. Write as a friendly shopkeeper would, with no exclamation marks.\n"
    "We never match another shop's price.\nSay “parcel”, not “package”."
)


class GuidanceForm(EditForm):
    guidance = forms.CharField(
        label=_("What should the assistant always keep in mind?"),
        required=False,
        widget=forms.Textarea({"rows": 14, "placeholder": EXAMPLE}),
    )


def page(request: HttpRequest) -> HttpResponse:
    saved, theirs = draft().guidance, None
    form = GuidanceForm(request.POST or None, initial={"guidance": saved, "seen": digest_of(saved)})
    if form.is_valid():
        try:
            save_guidance(form.cleaned_data["guidance"], seen=form.cleaned_data["seen"])
        except Refused as refusal:
            form = refused(form, refusal, now_seen=digest_of(saved))
            theirs = saved if isinstance(refusal, ChangedMeanwhile) else None
        else:
            messages.success(request, _("Saved to the draft."))
            return redirect("teach")
    context = {"title": _("Guidance"), "form": form, "theirs": theirs, "limit": MAX_GUIDANCE_LENGTH}
    return render_teaching(request, "guidance", context)
