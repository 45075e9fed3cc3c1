"""BM25 over passages, in plain SQL that runs alike on Postgres and SQLite."""

import math
from collections import Counter

from django.conf import settings
from django.db import transaction
from django.db.models import Case, Count, F, Sum, Value, When

from orders.common.bulk import insert
from support_bot.help.passages import VERSION, passages_in
from support_bot.help.terms import characters_in, terms_in
from support_bot.lib.language import language_of
from support_bot.lib.markdown import render_markdown
from support_bot.models import Article, Passage, Posting

USUAL_TERMS_IN_A_PASSAGE = 60
K1, B = 1.2, 0.75
MAX_QUERY_TERMS = 48
# The rarest terms are scored first, up to this many postings. Commoner ones would cost time and tell little.
MAX_POSTINGS = 8000


@transaction.atomic
def save_article(article: Article) -> None:
    article.html = render_markdown(article.body)
    article.language = language_of(f"{article.title} {article.body}", otherwise=settings.SUPPORT_LANGUAGE)
    article.passages_version = VERSION
    article.save()
    article.passages.all().delete()
    passages = [Passage(article=article, heading=heading, text=text) for heading, text in passages_in(article.body)]
    postings = []
    for passage in Passage.objects.bulk_create(passages):
        counts = Counter(index_terms(passage.text) + index_terms(article.title) + 2 * index_terms(passage.heading))
        damping = K1 * (1 - B + B * counts.total() / USUAL_TERMS_IN_A_PASSAGE)
        postings += [
            {"term": term, "passage_id": passage.pk, "weight": n * (K1 + 1) / (n + damping)}
            for term, n in counts.items()
        ]
    insert(Posting, postings)


def index_terms(text: str) -> list[str]:
    return terms_in(text) + characters_in(text)


def search(query: str, *, limit: int = 3) -> list[Passage]:
    """The passages that share a term with the query, best first. Whether one answers it is for the caller to judge."""
    terms = list(dict.fromkeys(index_terms(query)))[:MAX_QUERY_TERMS]
    rarity = rarity_of(terms)
    if not rarity:
        return []
    score = Sum(F("weight") * Case(*(When(term=term, then=Value(value)) for term, value in rarity.items())))
    scored = (
        Posting.objects.filter(term__in=rarity).values("passage").annotate(score=score).order_by("-score", "passage")
    )
    best = [row["passage"] for row in scored[:limit]]
    found = Passage.objects.select_related("article").defer("article__body", "article__html").in_bulk(best)
    return [found[pk] for pk in best if pk in found]


def rarity_of(terms: list[str]) -> dict[str, float]:
    """For those that are in the index and worth reading."""
    frequency = dict(Posting.objects.filter(term__in=terms).values_list("term").annotate(Count("passage")))
    total, postings = Passage.objects.count(), 0
    rarity: dict[str, float] = {}
    for term in sorted(frequency, key=frequency.__getitem__):
        if rarity:  # The rarest term is read however common it is.
            postings += frequency[term]
        if postings > MAX_POSTINGS:
            break
        rarity[term] = math.log(1 + (total - frequency[term] + 0.5) / (frequency[term] + 0.5))
    return rarity
