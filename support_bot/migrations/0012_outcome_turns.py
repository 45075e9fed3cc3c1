from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models import Q


def mark_the_outcomes(apps: Apps, schema_editor: object) -> None:
    """So far only a connected shop's proposals have a write."""
    about_a_write = Q(action__write__isnull=False) | Q(action=None, card__kind="receipt")
    notices = apps.get_model("support_bot.Turn").objects.filter(author="system").exclude(text="")
    notices.filter(about_a_write).update(is_outcome=True)


class Migration(migrations.Migration):

    dependencies = [
        ('support_bot', '0011_kinds_for_prose'),
    ]

    operations = [
        migrations.AddField(
            model_name='turn',
            name='is_outcome',
            field=models.BooleanField(db_default=False, default=False, help_text='It tells what the shop made of a change, a refund or a return.'),
        ),
        migrations.RunPython(mark_the_outcomes, migrations.RunPython.noop),
    ]
