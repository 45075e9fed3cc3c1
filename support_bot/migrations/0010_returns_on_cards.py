from django.apps.registry import Apps
from django.db import migrations


def name_returns_on_their_cards(apps: Apps, schema_editor: object) -> None:
    """A stored card names only its order. Where a conversation has several returns of that order, it stays as it is."""
    returns = apps.get_model("orders.Return").objects
    for turn in apps.get_model("support_bot.Turn").objects.filter(card__kind="receipt").iterator():
        number = turn.card["title"].partition(" · ")[2]
        candidates = returns.filter(conversation_id=turn.conversation_id, order__number=number)
        if len(candidates) == 1:
            turn.card["return_id"] = candidates[0].pk
            turn.save(update_fields=["card"])


class Migration(migrations.Migration):

    dependencies = [
        ('orders', '0004_connected_shop'),
        ('support_bot', '0009_email_changes'),
    ]

    operations = [
        migrations.RunPython(name_returns_on_their_cards, migrations.RunPython.noop),
    ]
