from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('orders', '0024_product_terms'),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name='delivery',
            name='pending_webhooks',
        ),
        migrations.AddField(
            model_name='delivery',
            name='is_held',
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddIndex(
            model_name='delivery',
            index=models.Index(condition=models.Q(('is_held', False), ('status', 'pending')), fields=['kind', 'due_at'], name='deliveries_to_send'),
        ),
        migrations.AddIndex(
            model_name='delivery',
            index=models.Index(condition=models.Q(('status', 'pending'), ('status', 'failed'), _connector='OR'), fields=['kind', 'subject', 'id'], name='deliveries_in_order'),
        ),
    ]
