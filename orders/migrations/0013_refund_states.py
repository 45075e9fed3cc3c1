from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models.functions import Coalesce


def doubt_what_was_sent(apps: Apps, schema_editor: object) -> None:
    """That includes those which "the shop refused", as a gateway that paid and timed out was taken for a refusal."""
    sent = apps.get_model("orders.ShopWrite").objects.filter(change="refund", tries__gt=0)
    sent.filter(status="applying").update(status="sent")
    with_staff = sent.filter(status__in=["by_hand", "to_approve"])
    with_staff.update(status="in_doubt", first_tried_at=Coalesce("first_tried_at", "created_at"))


class Migration(migrations.Migration):

    dependencies = [
        ('orders', '0012_orders_from_sheets'),
    ]

    operations = [
        migrations.AddField(
            model_name='shopwrite',
            name='lost_try',
            field=models.CharField(blank=True, db_default='', default='', max_length=60),
        ),
        migrations.AlterField(
            model_name='shopwrite',
            name='status',
            field=models.CharField(choices=[('applying', 'Under way'), ('done', 'Done'), ('refused', 'Not made'), ('to_approve', 'Awaiting approval'), ('by_hand', 'To do in the shop'), ('sent', 'Sent'), ('pending', 'Sent, pending'), ('in_doubt', 'In doubt')], db_index=True, default='applying', max_length=10, verbose_name='status'),
        ),
        migrations.RunPython(doubt_what_was_sent, migrations.RunPython.noop),
    ]
