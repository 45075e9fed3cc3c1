from collections.abc import Iterable

from django.contrib import admin
from django.forms import ModelForm
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import slugify
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from orders.admin.common import ReadOnly
from orders.admin.stale import RefusesStale, SavesOnce
from support_bot.help.edits import is_edited
from support_bot.help.index import save_article
from support_bot.models import Article, Gap


def question_to_answer(request: HttpRequest) -> str | None:
    """The unanswered question that the form was opened from."""
    pk = request.GET.get("gap", "")
    if not (pk.isdecimal() and len(pk) < 19 and request.user.has_perm("support_bot.view_gap")):
        return None
    return Gap.objects.filter(pk=pk).values_list("question", flat=True).first()


@admin.register(Article)
class ArticleAdmin(SavesOnce):
    form = RefusesStale
    list_display = ["title", "slug", "source_state"]
    search_fields = ["title", "body", "source_url"]
    prepopulated_fields = {"slug": ["title"]}
    ordering = ["title"]
    # Only an import sets a source, as it also records whether the address may lead into the server's own network.
    exclude = ["source_url"]

    def get_readonly_fields(self, request: HttpRequest, obj: Article | None = None) -> list[str]:
        return ["source_link", "read_at", "source_state"] if obj and obj.source_url else []

    @admin.display(description=_("source page"))
    def source_link(self, article: Article) -> str:
        return format_html('<a href="{0}" rel="noreferrer">{0}</a>', article.source_url)

    @admin.display(description=_("updates"))
    def source_state(self, article: Article) -> str:
        if not article.source_url:
            return ""
        if is_edited(article):
            return gettext("Edited here, so its page no longer updates it.")
        if article.read_error:
            failure = gettext("The page could not be read, so the earlier text is kept.")
            return format_html("<strong>{}</strong> {}", failure, article.read_error)
        return gettext("Follows its page daily, until it is edited here.")

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, str | list[str]]:
        question = question_to_answer(request)
        if question:
            title = " ".join(question.split())[:200]
            return {"title": title, "slug": slugify(title[:60], allow_unicode=True)}
        return super().get_changeform_initial_data(request)

    def save_model(self, request: HttpRequest, article: Article, form: ModelForm, change: bool) -> None:
        save_article(article)
        question = question_to_answer(request)
        if question and request.user.has_perm("support_bot.delete_gap"):
            Gap.objects.filter(question=question).delete()

    def get_deleted_objects(
        self, articles: Iterable[Article], request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        """Without the thousands of index rows that go with them."""
        return [str(article) for article in articles], {}, set(), []


@admin.register(Gap)
class GapAdmin(ReadOnly, admin.ModelAdmin):
    list_display = ["question", "query", "created_at"]
    search_fields = ["question"]

    def get_list_display(self, request: HttpRequest) -> tuple[str, ...]:
        question, *rest = map(str, self.list_display)
        return (question, *(["write_article"] if request.user.has_perm("support_bot.add_article") else []), *rest)

    @admin.display(description=_("help article"))
    def write_article(self, gap: Gap) -> str:
        url = reverse("admin:support_bot_article_add", query={"gap": gap.pk})
        return format_html('<a class="addlink" href="{}">{}</a>', url, gettext("Write an article"))

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return request.user.has_perm("support_bot.delete_gap")
