from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from orders.common.errors import Refused
from support_bot.owner import suggesting
from support_bot.owner.views.procedures import ProcedureForm
from support_bot.owner.views.teach import render_teaching
from support_bot.teaching.content import MAX_WHEN_LENGTH

ON_A_PAGE = 20
MAX_TITLE_LENGTH = 200


class ArticleForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=MAX_TITLE_LENGTH)
    text = forms.CharField(label=_("The answer, for any customer"), widget=forms.Textarea({"rows": 10}))


def listing(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        try:
            suggesting.dismiss(suggesting.suggestion_from(posted_gaps(request)))
        except Refused as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, _("Dismissed."))
        return redirect("teach-suggestions")
    page = Paginator(suggesting.suggestions(), ON_A_PAGE).get_page(request.GET.get("page"))
    return render_teaching(request, "suggestions", {"title": _("Suggestions"), "page": page})


def article(request: HttpRequest, gap: int) -> HttpResponse:
    return review(request, gap, "article")


def procedure(request: HttpRequest, gap: int) -> HttpResponse:
    return review(request, gap, "procedure")


def review(request: HttpRequest, gap: int, kind: str) -> HttpResponse:
    """A post settles only the questions that its page showed, not any asked since."""
    try:
        ids = posted_gaps(request) if request.method == "POST" else group_of(gap)
        suggestion = suggesting.suggestion_from(ids)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("teach-suggestions")
    question, answer = suggestion.question(), suggestion.answer()
    form: ArticleForm | ProcedureForm
    if kind == "article":
        form = ArticleForm(request.POST or None, initial={"title": question[:MAX_TITLE_LENGTH], "text": answer})
    else:
        when = _("Someone asks: %(question)s") % {"question": question}
        form = ProcedureForm(request.POST or None, initial={"when": when[:MAX_WHEN_LENGTH], "steps": answer})
    if form.is_valid():
        try:
            approve(request, suggestion, form)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            return redirect("teach-suggestions")
    title = _("Suggested article") if kind == "article" else _("Suggested procedure")
    context = {"title": title, "suggestion": suggestion, "form": form, "kind": kind}
    return render_teaching(request, "suggestion", context)


def approve(request: HttpRequest, suggestion: suggesting.Suggestion, form: ArticleForm | ProcedureForm) -> None:
    if isinstance(form, ProcedureForm):
        suggesting.approve_as_procedure(suggestion, form.procedure())
        messages.success(request, _("Saved to the draft."))
    else:
        suggesting.approve_as_article(suggestion, **form.cleaned_data)
        messages.success(request, _("The article is in your help pages, and the assistant uses it from now on."))


def group_of(gap: int) -> list[int]:
    groups = ([each.pk for each in suggestion.gaps] for suggestion in suggesting.suggestions())
    return next((ids for ids in groups if gap in ids), [])


def posted_gaps(request: HttpRequest) -> list[int]:
    ids = request.POST.get("gaps", "").split()
    if len(ids) > suggesting.LATEST_QUESTIONS or not all(pk.isdecimal() and len(pk) < 19 for pk in ids):
        raise Http404
    return [int(pk) for pk in ids]
