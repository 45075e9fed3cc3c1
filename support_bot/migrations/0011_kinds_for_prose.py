from django.apps.registry import Apps
from django.db import migrations, models


def read_kinds_from_words(apps: Apps, schema_editor: object) -> None:
    flagged = apps.get_model("support_bot.Turn").objects.exclude(flag="")
    flagged.filter(flag__contains="“").update(flag_kind="false_claim")
    flagged.exclude(flag__contains="“").update(flag_kind="numbers")
    searches = apps.get_model("support_bot.ToolCall").objects.filter(tool="search_help")
    searches.filter(result__contains='"passages": []').update(found_nothing=True)
    # Earlier histories have no marks. With no fingerprint, each conversation starts a new one from its turns.
    messages = apps.get_model("support_bot.ModelMessage").objects
    latest = messages.order_by().values("conversation").annotate(latest=models.Max("pk")).values("latest")
    messages.filter(pk__in=latest).update(fingerprint="")


class Migration(migrations.Migration):

    dependencies = [
        ('support_bot', '0010_returns_on_cards'),
    ]

    operations = [
        migrations.AddField(
            model_name='modelmessage',
            name='marks',
            field=models.CharField(blank=True, db_default='', help_text='What its notices say.', max_length=100),
        ),
        migrations.AddField(
            model_name='toolcall',
            name='found_nothing',
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddField(
            model_name='turn',
            name='flag_kind',
            field=models.CharField(blank=True, choices=[('numbers', 'Numbers'), ('false_claim', 'False Claim')], db_default='', max_length=12),
        ),
        migrations.AlterField(
            model_name='turn',
            name='flag',
            field=models.TextField(blank=True, help_text='What staff should check in this reply.'),
        ),
        migrations.RunPython(read_kinds_from_words, migrations.RunPython.noop),
    ]
