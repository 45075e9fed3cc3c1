"""The help centre's pages and its search, with 2,000 articles and with 20,000."""

import itertools
import random

from tests.benchmarks.timing import compare, django_on_a_stack, fetches, insert

WRITTEN = 250  # The rest are copies, as indexing them all would take minutes.


def sentences(dice):
    """Made-up words, as unevenly frequent as real ones. Every fourth sentence is in Chinese characters."""
    english = ["".join(dice.choices("abcdefghilmnoprstu", k=7)) for _ in range(5000)]
    chinese = ["".join(chr(0x5000 + dice.randrange(1500)) for _ in range(2)) for _ in range(5000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, 5001)))
    return lambda n, length: (" " if n % 4 else "").join(
        dice.choices(english if n % 4 else chinese, cum_weights=weights, k=length)
    )


sentence = sentences(random.Random(1))


def grow(first, last):
    from support_bot.help.index import save_article
    from support_bot.models import Article, Passage, Posting

    for n in range(first, WRITTEN + 1):
        body = "\n\n".join(f"## {sentence(n, 3)}\n\n{sentence(n, 50)}" for _ in range(2))
        save_article(Article(slug=f"a{n}", title=sentence(n, 3), body=body))
    step = 10**6  # Each copy's IDs are this far above the last one's.
    copies = f"generate_series({max(first // WRITTEN, 1)}, {last // WRITTEN - 1}) copy"

    def duplicate(model, of, **changed):
        same = {field.column: field.column for field in model._meta.concrete_fields if not field.auto_created}
        insert(model, f"{model._meta.db_table}, {copies} WHERE {of} < {step}", **same | changed)

    duplicate(Article, "id", id=f"id + copy * {step}", slug="slug || '-' || copy")
    duplicate(Passage, "id", id=f"id + copy * {step}", article_id=f"article_id + copy * {step}")
    duplicate(Posting, "passage_id", passage_id=f"passage_id + copy * {step}")


def jobs():
    from django.contrib.auth.models import User
    from django.test import Client

    from support_bot.help.contents import read_contents
    from support_bot.help.index import search

    reader, owner = Client(), Client()
    owner.force_login(User.objects.create_superuser("owner"))
    questions = [sentence(n, 6) for n in range(12)]
    pages = ["/help", "/help?page=30", "/help?page=999999999"]
    in_chinese = fetches(reader, *pages, headers={"Accept-Language": "zh-hans"})
    articles = "/admin/support_bot/article/"
    return [
        ("Help centre", "The first, 30th and last page of 2,000 articles", fetches(reader, *pages) + in_chinese),
        ("Help centre", "An article", fetches(reader, "/help/a3", "/help/a4")),
        ("Help centre", "12 searches", fetches(reader, *(f"/help?q={question}" for question in questions))),
        ("Tools", "The same searches, by a model", [lambda each=each: search(each) for each in questions]),
        ("Tools", "The articles' titles, for a reply", [read_contents]),
        ("Admin", "The list of articles, and a search", fetches(owner, articles, f"{articles}?q={sentence(1, 1)}")),
    ]


if __name__ == "__main__":
    with django_on_a_stack() as stack:
        compare(stack, jobs(), grow, 2000)
