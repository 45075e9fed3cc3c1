from importlib import import_module

from django.apps import apps

from support_bot.help.edits import is_edited
from support_bot.help.index import save_article
from support_bot.models import Article


def test_only_articles_that_admin_has_saved_count_as_edited(admin_client):
    save_article(Article(slug="loaded", title="Gifts", body="We wrap\ngifts."))
    admin_client.post("/admin/support_bot/article/add/", {"title": "Care", "slug": "written", "body": "Oil it."})

    import_module("support_bot.migrations.0029_articles_from_files").mark_as_unedited(apps, None)

    assert {each.slug: is_edited(each) for each in Article.objects.all()} == {"loaded": False, "written": True}
