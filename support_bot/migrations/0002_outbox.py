from django.apps.registry import Apps
from django.db import migrations


def move_mail_to_the_outbox(apps: Apps, schema_editor: object) -> None:
    Delivery = apps.get_model("orders", "Delivery")
    Delivery.objects.bulk_create(
        Delivery(kind=row.kind, subject=str(row.conversation_id), due_at=row.due_at, attempts=row.attempts)
        for row in apps.get_model("support_bot", "Notification").objects.all()
    )
    Delivery.objects.bulk_create(
        Delivery(kind="code", subject=str(row.pk))
        for row in apps.get_model("support_bot", "SignInCode").objects.filter(handled=False)
    )


class Migration(migrations.Migration):
    dependencies = [("support_bot", "0001_initial"), ("orders", "0002_outbox")]

    operations = [
        migrations.RunPython(move_mail_to_the_outbox, migrations.RunPython.noop),
        migrations.DeleteModel("Notification"),
    ]
