from collections.abc import Iterable

from django.contrib import admin
from django.forms import ModelForm
from django.http import HttpRequest

from orders.admin.common import ReadOnly
from support_bot.help.index import save_article
from support_bot.models import Article, Gap


@admin.register(Article)
class ArticleAdmin(admin.ModelAdmin):
    list_display = ["title", "slug"]
    search_fields = ["title", "body"]
    prepopulated_fields = {"slug": ["title"]}
    ordering = ["title"]

    def save_model(self, request: HttpRequest, article: Article, form: ModelForm, change: bool) -> None:
        save_article(article)

    def get_deleted_objects(
        self, articles: Iterable[Article], request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        """Without the thousands of index rows that go with them."""
        return [str(article) for article in articles], {}, set(), []


@admin.register(Gap)
class GapAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ["question", "query", "created_at"]
    search_fields = ["question"]

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return request.user.has_perm("support_bot.delete_gap")
