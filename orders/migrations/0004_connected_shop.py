import django.db.models.deletion
import orders.money
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('orders', '0003_money'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='BuyerMatch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='ShopConnection',
            fields=[
                ('name', models.CharField(max_length=200, primary_key=True, serialize=False)),
                ('cursor', models.JSONField(default=dict)),
                ('is_reading_everything', models.BooleanField(default=False)),
                ('lease', models.UUIDField(null=True)),
                ('leased_until', models.DateTimeField(null=True)),
                ('due_at', models.DateTimeField(null=True)),
                ('paused_until', models.DateTimeField(null=True)),
                ('synced_at', models.DateTimeField(null=True)),
                ('orders_read', models.PositiveIntegerField(default=0)),
                ('error', models.TextField(blank=True)),
                ('webhooks_checked_at', models.DateTimeField(null=True)),
                ('webhooks_error', models.TextField(blank=True)),
            ],
            options={
                'verbose_name': 'shop connection',
                'verbose_name_plural': 'shop connection',
                'default_permissions': ('view', 'change'),
            },
        ),
        migrations.CreateModel(
            name='ShopWrite',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('change', models.CharField(max_length=40, verbose_name='change')),
                ('terms', models.JSONField(verbose_name='details')),
                ('amount', orders.money.MoneyField(decimal_places=3, max_digits=15, null=True, verbose_name='amount')),
                ('declined', models.JSONField(default=list)),
                ('actor', models.CharField(max_length=220, verbose_name='who')),
                ('decided_by', models.CharField(blank=True, max_length=220, verbose_name='decided by')),
                ('conversation_id', models.UUIDField(null=True, verbose_name='conversation')),
                ('status', models.CharField(choices=[('applying', 'Under way'), ('done', 'Done'), ('refused', 'Not made'), ('to_approve', 'Awaiting approval'), ('by_hand', 'To do in the shop')], db_index=True, default='applying', max_length=10, verbose_name='status')),
                ('reason', models.TextField(blank=True, verbose_name='reason')),
                ('language', models.CharField(blank=True, max_length=20)),
                ('created_at', models.DateTimeField(auto_now_add=True, verbose_name='time')),
                ('refunded_otherwise', orders.money.MoneyField(decimal_places=3, default=0, max_digits=15)),
                ('before', models.JSONField(null=True)),
                ('first_tried_at', models.DateTimeField(null=True)),
                ('tries', models.PositiveIntegerField(default=0)),
                ('in_flight_until', models.DateTimeField(null=True)),
                ('give_up_at', models.DateTimeField(null=True)),
            ],
            options={
                'verbose_name': 'change in the shop',
                'verbose_name_plural': 'changes in the shop',
                'ordering': ['created_at'],
            },
        ),
        migrations.CreateModel(
            name='UnreadableRecord',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('order', 'order'), ('product', 'product'), ('customer', 'customer')], max_length=10)),
                ('shop_id', models.CharField(max_length=200)),
                ('reason', models.TextField()),
                ('tried_at', models.DateTimeField()),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.AddField(
            model_name='customer',
            name='read_at',
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name='customer',
            name='wechat_openid',
            field=models.CharField(blank=True, db_default='', default='', max_length=200, verbose_name='WeChat openid'),
        ),
        migrations.AddField(
            model_name='order',
            name='read_at',
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name='order',
            name='shop_id',
            field=models.CharField(blank=True, editable=False, max_length=200, null=True, unique=True),
        ),
        migrations.AddField(
            model_name='product',
            name='read_at',
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddIndex(
            model_name='customer',
            index=models.Index(fields=['wechat_openid'], name='customers_by_openid'),
        ),
        migrations.AddField(
            model_name='buyermatch',
            name='buyer',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='orders.customer'),
        ),
        migrations.AddField(
            model_name='buyermatch',
            name='customer',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='buyer_matches', to='orders.customer'),
        ),
        migrations.AddField(
            model_name='shopwrite',
            name='customer',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='shop_writes', to='orders.customer', verbose_name='customer'),
        ),
        migrations.AddField(
            model_name='shopwrite',
            name='follows',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='refunds', to='orders.shopwrite'),
        ),
        migrations.AddField(
            model_name='shopwrite',
            name='order',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='shop_writes', to='orders.order', verbose_name='order'),
        ),
        migrations.AddField(
            model_name='shopwrite',
            name='request',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='shop_writes', to='orders.return'),
        ),
        migrations.AddConstraint(
            model_name='unreadablerecord',
            constraint=models.UniqueConstraint(fields=('kind', 'shop_id'), name='one_row_per_unreadable_record'),
        ),
    ]
