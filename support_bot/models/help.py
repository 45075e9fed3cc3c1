from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from support_bot.models.conversations import Conversation

MAX_ARTICLE_LENGTH = 200_000
MAX_URL_LENGTH = 1000


class Article(models.Model):
    """Save it with `help.index.save_article`, which keeps the search index in step."""

    title = models.CharField(_("title"), max_length=200)
    slug = models.SlugField(_("address name"), max_length=200, unique=True, allow_unicode=True)
    body = models.TextField(_("text"), max_length=MAX_ARTICLE_LENGTH, help_text=_("Markdown. Anyone can read it."))
    html = models.TextField(editable=False)
    language = models.CharField(max_length=10, editable=False, default="", db_default="")
    # Which `help.passages.VERSION` cut the text into its passages.
    passages_version = models.PositiveSmallIntegerField(editable=False, default=0, db_default=0)

    source_url = models.URLField(
        _("source page"),
        max_length=MAX_URL_LENGTH,
        blank=True,
        default="",
        db_default="",
        help_text=_("The text is read again from this page every day, unless it has been edited here."),
    )
    # Of the title and text as the page or file last gave them. If the article's differ, someone has edited it.
    source_digest = models.CharField(max_length=64, blank=True, editable=False, default="", db_default="")
    # Such an address is kept out of the server's own network at every reading.
    typed_in_browser = models.BooleanField(editable=False, default=False, db_default=False)
    read_at = models.DateTimeField(_("last read"), null=True, editable=False)
    tried_at = models.DateTimeField(null=True, editable=False)
    read_error = models.TextField(blank=True, editable=False, default="", db_default="")

    class Meta:
        indexes = [models.Index(fields=["language", "title", "id"], name="articles_as_listed")]
        verbose_name = _("help article")
        verbose_name_plural = _("help articles")

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("article", args=[self.slug])


class Sitemap(models.Model):
    """It is read again every day, for pages that are new."""

    url = models.URLField(max_length=MAX_URL_LENGTH)
    # A line for each text that an address may contain. With none, every page is wanted.
    only = models.TextField(blank=True)
    typed_in_browser = models.BooleanField(default=False)
    # These are not new, so an article that staff have deleted stays deleted.
    pages_read = models.JSONField(default=list)
    tried_at = models.DateTimeField(default=timezone.now)
    failures = models.JSONField(default=list)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.url


class Passage(models.Model):
    article = models.ForeignKey(Article, models.CASCADE, related_name="passages")
    heading = models.TextField(blank=True)
    text = models.TextField()

    def __str__(self) -> str:
        return self.text[:60]


class Posting(models.Model):
    """One term of one passage. An index of our own, as neither database can split Chinese into words."""

    term = models.CharField(max_length=40)
    passage = models.ForeignKey(Passage, models.CASCADE)
    weight = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["term", "passage", "weight"], name="postings_by_term")]

    def __str__(self) -> str:
        return self.term


class Gap(models.Model):
    """A question that no article answered."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="gaps", verbose_name=_("conversation"))
    question = models.TextField(_("question"))
    query = models.TextField(_("searched for"))
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        verbose_name = _("unanswered question")
        verbose_name_plural = _("unanswered questions")

    def __str__(self) -> str:
        return self.question[:60]
