import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('orders', '0020_replacements'),
    ]

    operations = [
        migrations.AddField(
            model_name='customer',
            name='details_changed_at',
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.CreateModel(
            name='StockAlert',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('sku', models.CharField(max_length=200)),
                ('item', models.TextField(help_text='What the customer knows it as.')),
                ('language', models.CharField(max_length=20)),
                ('expires_at', models.DateTimeField()),
                ('is_queued', models.BooleanField(default=False, help_text='Its mail is in the outbox.')),
                ('customer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='stock_alerts', to='orders.customer')),
            ],
            options={
                'ordering': ['pk'],
                'default_permissions': (),
            },
        ),
    ]
