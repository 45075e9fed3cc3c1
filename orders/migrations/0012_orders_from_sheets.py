from django.db import migrations, models
from django.db.migrations.state import StateApps


def mark_orders_from_sheets(apps: StateApps, schema_editor: object) -> None:
    """A spreadsheet gave each of its buyers the payment method `original`."""
    buyers = apps.get_model("orders.PaymentMethod").objects.filter(code="original").values("customer")
    imported = apps.get_model("orders.Order").objects.filter(shop_id=None).exclude(imported="")
    imported.filter(customer__in=buyers).update(from_sheet=True)


class Migration(migrations.Migration):

    dependencies = [
        ('orders', '0011_money_in_doubt'),
    ]

    operations = [
        migrations.AddField(
            model_name='order',
            name='from_sheet',
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.RunPython(mark_orders_from_sheets, migrations.RunPython.noop),
    ]
