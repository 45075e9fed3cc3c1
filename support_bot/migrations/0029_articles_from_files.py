import hashlib

from django.apps.registry import Apps
from django.db import migrations


def mark_as_unedited(apps: Apps, schema_editor: object) -> None:
    """An article that follows no page, and that admin's log never names, is as its file gave it."""
    log = apps.get_model("admin", "LogEntry").objects
    about_articles = log.filter(content_type__app_label="support_bot", content_type__model="article")
    edited = set(about_articles.values_list("object_id", flat=True))
    articles = apps.get_model("support_bot", "Article").objects.filter(source_url="")
    for pk in list(articles.values_list("pk", flat=True)):
        if str(pk) not in edited:
            title, body = articles.values_list("title", "body").get(pk=pk)
            digest = hashlib.sha256("\n".join([title, *body.splitlines()]).encode()).hexdigest()
            articles.filter(pk=pk).update(source_digest=digest)


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("support_bot", "0028_article_languages"),
    ]

    operations = [migrations.RunPython(mark_as_unedited, migrations.RunPython.noop)]
