import orders.money
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('orders', '0006_one_path_for_changes'),
    ]

    operations = [
        migrations.AddField(
            model_name='line',
            name='digital',
            field=models.BooleanField(db_default=False, default=False, verbose_name='digital'),
        ),
        migrations.AddField(
            model_name='order',
            name='note',
            field=models.TextField(blank=True, db_default='', default='', verbose_name="buyer's note"),
        ),
        migrations.AddField(
            model_name='order',
            name='shipped_at',
            field=models.DateTimeField(blank=True, null=True, verbose_name='shipped'),
        ),
        migrations.AddField(
            model_name='order',
            name='tax_included',
            field=models.BooleanField(db_default=False, default=False, verbose_name='prices include tax'),
        ),
        migrations.AddField(
            model_name='product',
            name='hidden',
            field=models.BooleanField(db_default=False, default=False, verbose_name='hidden'),
        ),
        migrations.AddField(
            model_name='shipment',
            name='url',
            field=models.URLField(blank=True, db_default='', default='', max_length=2000, verbose_name='tracking link'),
        ),
        migrations.AddField(
            model_name='variant',
            name='regular_price',
            field=orders.money.MoneyField(blank=True, decimal_places=3, max_digits=15, null=True, verbose_name='price without a sale'),
        ),
    ]
