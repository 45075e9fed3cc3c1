import orders.money
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('orders', '0002_outbox'),
    ]

    operations = [
        migrations.AddField(
            model_name='line',
            name='shipped_quantity',
            field=models.PositiveIntegerField(blank=True, null=True, verbose_name='units shipped'),
        ),
        migrations.AddField(
            model_name='line',
            name='total',
            field=orders.money.MoneyField(blank=True, decimal_places=3, max_digits=15, null=True, verbose_name='charged'),
        ),
        migrations.AddField(
            model_name='order',
            name='discount',
            field=orders.money.MoneyField(blank=True, decimal_places=3, max_digits=15, null=True, verbose_name='discount'),
        ),
        migrations.AddField(
            model_name='order',
            name='tax',
            field=orders.money.MoneyField(blank=True, decimal_places=3, max_digits=15, null=True, verbose_name='tax'),
        ),
        migrations.AddField(
            model_name='product',
            name='description',
            field=models.TextField(blank=True, verbose_name='description'),
        ),
        migrations.AddField(
            model_name='product',
            name='image_url',
            field=models.URLField(blank=True, max_length=2000, verbose_name='picture'),
        ),
        migrations.AddField(
            model_name='product',
            name='url',
            field=models.URLField(blank=True, max_length=2000, verbose_name='link'),
        ),
        migrations.AddField(
            model_name='return',
            name='reason',
            field=models.TextField(blank=True, verbose_name='reason'),
        ),
        migrations.AddField(
            model_name='return',
            name='declined',
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name='return',
            name='decision',
            field=models.JSONField(editable=False, null=True),
        ),
    ]
