"""The help centre: the list of articles, and a search of them."""

from typing import NamedTuple

from django.core.paginator import Paginator
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import get_language

from support_bot.help.index import search
from support_bot.lib.markdown import without_markdown
from support_bot.models import Article, Passage

PAGE = 30


class Entry(NamedTuple):
    article: Article
    excerpt: str


def found(query: str) -> list[Entry]:
    best: dict[int, Passage] = {}
    for passage in search(query, limit=10):
        best.setdefault(passage.article_id, passage)
    return [Entry(passage.article, without_markdown(passage.text)) for passage in best.values()]


def listed(page: int) -> list[Entry]:
    """Those in the reader's language come first. Each part follows the index, where one query would sort them all."""
    in_order = Article.objects.order_by("language", "title", "pk").values_list("pk", flat=True)
    own, others = in_order.filter(language=get_language()), in_order.exclude(language=get_language())
    start, stop, ahead = (page - 1) * PAGE, page * PAGE, own.count()
    ids = [*own[start:stop], *others[max(start - ahead, 0) : max(stop - ahead, 0)]]
    opening = Passage.objects.filter(article=OuterRef("pk")).order_by("pk").values("text")[:1]
    articles = Article.objects.defer("body", "html").annotate(opening=Subquery(opening)).in_bulk(ids)
    return [Entry(each, without_markdown(each.opening or "")) for each in map(articles.get, ids) if each]


def index(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "").strip()[:200]
    if query:
        return render(request, "chat/help.html", {"query": query, "entries": found(query)})
    page = Paginator(range(Article.objects.count()), PAGE).get_page(request.GET.get("page"))
    return render(request, "chat/help.html", {"page": page, "entries": listed(page.number)})
