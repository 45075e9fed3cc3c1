from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from orders.common.errors import Refused
from support_bot.models import TeachingVersion
from support_bot.owner.views.access import render_page
from support_bot.owner.views.teach import EditForm
from support_bot.teaching import editing
from support_bot.teaching.content import UNTAUGHT
from support_bot.teaching.differences import differences
from support_bot.teaching.versions import draft, published, teaching_in

ON_A_PAGE = 20


class PublishForm(EditForm):
    note = forms.CharField(label=_("A note for the record (optional)"), required=False, max_length=200)


def listing(request: HttpRequest) -> HttpResponse:
    current = draft()
    form = PublishForm(request.POST or None, initial={"seen": current.digest})
    if form.is_valid():
        assert isinstance(request.user, User)
        try:
            announce(request, editing.publish_draft(by=request.user, **form.cleaned_data))
        except Refused as refusal:
            messages.error(request, str(refusal))
        return redirect("teach-versions")
    versions = TeachingVersion.objects.defer("guidance", "procedures")
    context = {
        "title": _("Versions"),
        "form": form,
        "version": published().version,
        "unpublished": differences(published(), current),
        "page": Paginator(versions, ON_A_PAGE).get_page(request.GET.get("page")),
    }
    return render_page(request, "versions", context)


@require_POST
def discard(request: HttpRequest) -> HttpResponse:
    try:
        editing.discard_draft(seen=request.POST.get("seen", ""))
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, _("The draft's changes are discarded."))
    return redirect("teach-versions")


def detail(request: HttpRequest, number: int) -> HttpResponse:
    row = get_object_or_404(TeachingVersion, number=number)
    if request.method == "POST":
        assert isinstance(request.user, User)
        try:
            announce(request, editing.restore(row, by=request.user, seen=request.POST.get("seen", "")))
        except Refused as refusal:
            messages.error(request, str(refusal))
            return redirect("teach-version", number)
        return redirect("teach-versions")
    teaching, before = teaching_in(row), TeachingVersion.objects.filter(number__lt=number).first()
    context = {
        "title": _("Version %(number)d") % {"number": number},
        "row": row,
        "teaching": teaching,
        "published": published(),
        "brought": differences(teaching_in(before) if before else UNTAUGHT, teaching),
        "if_restored": differences(published(), teaching),
    }
    return render_page(request, "version", context)


def announce(request: HttpRequest, version: TeachingVersion) -> None:
    messages.success(request, _("Version %(number)d is published.") % {"number": version.number})
