"""Help articles come from the shop's site or from files."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from orders.common.errors import Refused
from support_bot.models import Article, Sitemap, SourceImport
from support_bot.owner.setup.step import Step
from support_bot.owner.sources import imports
from support_bot.owner.sources.forms import AddressesForm, HelpFilesForm

HELP = SourceImport.Kind.HELP
ARTICLES_SHOWN = 12


def page(request: HttpRequest) -> HttpResponse:
    action = request.POST.get("action")
    addresses = AddressesForm(request.POST if action == "read" else None)
    files = HelpFilesForm(request.POST, request.FILES) if action == "upload" else HelpFilesForm()
    forgotten = request.POST.get("forget", "")
    try:
        if addresses.is_valid():
            imports.start_import(HELP, **addresses.cleaned_data)
            return redirect(request.path)
        if files.is_valid():
            imports.start_import(HELP, files.cleaned_data["uploads"])
            return redirect(request.path)
    except Refused as refusal:
        messages.error(request, str(refusal))
    if forgotten.isdecimal():
        Sitemap.objects.filter(pk=forgotten[:18]).delete()
        return redirect(request.path)
    job = imports.latest_import(HELP)
    context = {
        "addresses": addresses,
        "files": files,
        "job": job,
        "progress": imports.progress_of(job),
        "articles": Article.objects.order_by("-pk").only("title", "slug")[:ARTICLES_SHOWN],
        "article_count": Article.objects.count(),
        "sitemaps": Sitemap.objects.defer("pages_read").order_by("pk"),
    }
    return TemplateResponse(request, "owner/setup/help.html", context)


STEP = Step(
    "help",
    _("Help pages"),
    _("The assistant answers questions about your policies from these alone."),
    page,
    is_done=lambda: Article.objects.exists(),
)
