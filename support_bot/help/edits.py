"""Whether an article is still as its page or file gave it."""

import hashlib

from support_bot.models import Article


def digest_of(article: Article) -> str:
    # A browser sends a form's line breaks as CRLF, which is no edit.
    return hashlib.sha256("\n".join([article.title, *article.body.splitlines()]).encode()).hexdigest()


def is_edited(article: Article) -> bool:
    """Also true of one that staff wrote."""
    return digest_of(article) != article.source_digest
