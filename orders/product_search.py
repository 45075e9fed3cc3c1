"""Finding what the shop offers. A hidden product is never found."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce
from itertools import count
from operator import add, or_

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When

from orders.common.words import may_be_a_part, root_of, terms_in
from orders.models import Product, ProductTerms, Variant
from orders.models.catalogue import option_values

MOST_QUERY_TERMS = 12
AT_A_TIME = 30  # A page of results seldom needs more.


@dataclass(frozen=True)
class Filters:
    max_price: Decimal | None = None
    currency: str | None = None
    in_stock: bool = False

    def on_variants(self) -> Q:
        wanted = Q()
        if self.max_price is not None:
            wanted &= Q(price__lte=self.max_price)
        if self.currency:
            wanted &= Q(currency__in=[self.currency, ""])  # A price with no currency is in that of the order.
        if self.in_stock:
            wanted &= Q(available=True, backordered=False)
        return wanted


@dataclass(frozen=True)
class Found:
    product: Product
    variants: list[Variant]
    has_every_word: bool = True


def find_products(*, query: str, filters: Filters) -> Iterator[Found]:
    """Best first, and read only as far as the caller goes. An ID or a SKU gives that product alone."""
    if not query:
        passing = Variant.objects.filter(filters.on_variants(), product__hidden=False)
        return read([passing.order_by("-available", "price", "pk").values_list("product", flat=True)], [], filters)
    ids = [query, *Variant.objects.filter(sku=query).values_list("product", flat=True)]
    named = Product.objects.filter(pk__in=ids, hidden=False).order_by("pk").values_list("pk", flat=True)
    if named.exists():
        return read([named], [], filters)
    return find_by_terms(terms_in(query, is_query=True)[:MOST_QUERY_TERMS], filters)


def find_by_terms(terms: list[str], filters: Filters) -> Iterator[Found]:
    if not terms:
        return
    passing = Variant.objects.filter(filters.on_variants(), product=OuterRef("product"))
    offered = ProductTerms.objects.filter(product__hidden=False).values_list("product", flat=True)
    wanted = offered.filter(Exists(passing))
    parts = [f"{term}*" if may_be_a_part(term) else term for term in terms]
    roots = list(map(root_of, terms))
    by_roots = [wanted.filter(name__has_all=roots).order_by("name_length", "pk")] if roots != terms else []
    if any(each.exists() for each in [offered.filter(everything__has_all=parts), *by_roots]):
        best_first = [
            wanted.filter(name__has_all=terms).order_by("name_length", "pk"),
            *by_roots,
            wanted.filter(labels__has_all=parts).order_by("pk"),
            wanted.filter(everything__has_all=parts).order_by("pk"),
        ]
        yield from read(best_first, terms, filters)
        return
    in_name = [Q(name__has_all=[term]) for term in dict.fromkeys(terms + roots)]
    matches = reduce(add, (Case(When(each, then=1), default=0) for each in in_name))
    nearest = wanted.filter(reduce(or_, in_name)).order_by(matches.desc(), "name_length", "pk")
    for found in read([nearest], terms, filters):
        yield Found(found.product, found.variants, has_every_word=False)


def read(rankings: Iterable[QuerySet], terms: list[str], filters: Filters) -> Iterator[Found]:
    """Each ranking lists products' IDs. A product comes where it is first listed."""
    seen: set[str] = set()
    for ranking in rankings:
        for start in count(0, AT_A_TIME):
            ids = list(ranking[start : start + AT_A_TIME])
            fresh = [pk for pk in dict.fromkeys(ids) if pk not in seen]
            seen.update(fresh)
            yield from with_variants(fresh, terms, filters)
            if len(ids) < AT_A_TIME:
                break


def with_variants(ids: list[str], terms: list[str], filters: Filters) -> Iterator[Found]:
    products = Product.objects.prefetch_related("variants").in_bulk(ids)
    passing = set(Variant.objects.filter(filters.on_variants(), product__in=ids).values_list("pk", flat=True))
    for product in (products[pk] for pk in ids if pk in products):
        wanted = [variant for variant in variants_meant(product, terms) if variant.pk in passing]
        if wanted:
            yield Found(product, wanted)


def variants_meant(product: Product, terms: list[str]) -> list[Variant]:
    """`green flask` means the green variants of a flask, and `green tea` all those of Green Tea."""
    beyond_the_name = set(terms) - set(terms_in(product.name))
    variants = list(product.variants.all())
    if not beyond_the_name:
        return variants
    matches = [len(beyond_the_name.intersection(terms_in(option_values(variant.options)))) for variant in variants]
    most = max(matches, default=0)
    return [variant for variant, matched in zip(variants, matches, strict=True) if matched == most]
