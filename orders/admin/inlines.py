"""The rows inside a page, such as an order's items, a page at a time."""

from functools import cached_property
from typing import Any

from django import forms
from django.contrib import admin
from django.core.paginator import Page, Paginator
from django.db.models import Model
from django.http import HttpRequest, QueryDict

# A full page of each of an order's five tables stays under Django's limit of 1,000 fields in a request.
ROWS_ON_A_PAGE = 40


class PagedFormSet(forms.BaseInlineFormSet):
    query: QueryDict

    @property
    def page_field(self) -> str:
        return f"{self.prefix}-page"

    @cached_property
    def page(self) -> Page[Model]:
        rows = Paginator(super().get_queryset(), ROWS_ON_A_PAGE)
        page = rows.get_page((self.data or self.query).get(self.page_field))
        for row in page:  # Each would otherwise fetch its order again, for the currency.
            setattr(row, self.fk.name, self.instance)
        return page

    def get_queryset(self) -> Any:
        return self.page.object_list

    def page_links(self) -> list[tuple[int, str]]:
        return [
            (number, f"?{self.page_field}={number}#{self.prefix}-group") for number in self.page.paginator.page_range
        ]


class PagedInline(admin.TabularInline):
    formset = PagedFormSet
    template = "orders/paged_inline.html"
    extra = 0

    def get_formset(self, request: HttpRequest, obj: Model | None = None, **kwargs: Any) -> Any:
        formset: Any = super().get_formset(request, obj, **kwargs)
        formset.query = request.GET
        return formset

    class Media:
        css = {"all": ["desk/forms.css"]}
