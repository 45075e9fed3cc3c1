from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models import Exists, OuterRef, Q


def name_the_endings(apps: Apps, schema_editor: object) -> None:
    """Handing a write to staff cleared `give_up_at`, so one that still has it was ended by a worker."""
    writes = apps.get_model("orders.ShopWrite").objects
    is_kept_here = Q(request__made_here=True) | Q(request__isnull=False, decided_by="")
    # The first that fits counts.
    for status, condition, ending in [
        ("done", Q(give_up_at__isnull=False, first_tried_at__isnull=False), "sent"),
        ("done", Q(give_up_at__isnull=False), "found"),
        ("done", is_kept_here, "made_here"),
        ("done", Q(decided_by=""), "found"),
        ("done", Q(), "by_hand"),
        ("refused", Q(decided_by=""), "lapsed"),
        ("refused", Q(), "declined"),
    ]:
        writes.filter(condition, status=status, ending="").update(ending=ending)


def record_staffs_local_changes(apps: Apps, schema_editor: object) -> None:
    """Their refund limit counts writes, and with no shop connected only the history had what they refunded."""
    writes = apps.get_model("orders.ShopWrite").objects
    its_write = writes.filter(
        order=OuterRef("order"), change=OuterRef("change"), actor=OuterRef("actor"), created_at__lte=OuterRef("at")
    )
    entries = apps.get_model("orders.HistoryEntry").objects.filter(
        ~Exists(its_write), actor__startswith="staff:", order__isnull=False, details__has_key="movements"
    )
    for entry in list(entries):
        write = writes.create(
            customer_id=entry.customer_id,
            order_id=entry.order_id,
            change=entry.change,
            terms=entry.details,
            actor=entry.actor,
            conversation_id=entry.conversation_id,
            status="done",
            ending="made_here",
            is_local=True,
        )
        writes.filter(pk=write.pk).update(created_at=entry.at)


class Migration(migrations.Migration):

    dependencies = [
        ('orders', '0005_erasure'),
    ]

    operations = [
        migrations.AddField(
            model_name='shopwrite',
            name='awaits_report',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name='shopwrite',
            name='ending',
            field=models.CharField(blank=True, choices=[('made_here', 'Made Here'), ('sent', 'Sent'), ('found', 'Found'), ('by_hand', 'By Hand'), ('lapsed', 'Lapsed'), ('declined', 'Declined')], db_default='', default='', max_length=10),
        ),
        migrations.AddField(
            model_name='shopwrite',
            name='is_local',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.RunPython(name_the_endings, migrations.RunPython.noop),
        migrations.RunPython(record_staffs_local_changes, migrations.RunPython.noop),
    ]
