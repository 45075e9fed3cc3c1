import django.db.models.deletion
import django.utils.timezone
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('orders', '0003_money'),
        ('support_bot', '0003_proposals_and_drafts'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Attachment',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('name', models.CharField(max_length=200)),
                ('content_type', models.CharField(max_length=40)),
                ('file', models.FileField(upload_to='attachments/%Y/%m')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Visitor',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name='conversation',
            name='belongs_to_a_customer_or_to_staff',
        ),
        migrations.AddField(
            model_name='conversation',
            name='contact_email',
            field=models.CharField(blank=True, db_default='', help_text="A visitor's, unproven.", max_length=200, verbose_name='e-mail'),
        ),
        migrations.AddField(
            model_name='turn',
            name='attachments',
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name='attachment',
            name='conversation',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='attachments', to='support_bot.conversation'),
        ),
        migrations.AddField(
            model_name='attachment',
            name='turn',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='support_bot.turn'),
        ),
        migrations.AddField(
            model_name='conversation',
            name='visitor',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='conversations', to='support_bot.visitor'),
        ),
        migrations.CreateModel(
            name='VerifiedSession',
            fields=[
                ('digest', models.CharField(help_text='Of the token, which is not stored.', max_length=64, primary_key=True, serialize=False)),
                ('expires_at', models.DateTimeField()),
                ('customer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='orders.customer')),
            ],
        ),
        migrations.AddField(
            model_name='signincode',
            name='conversation',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='support_bot.conversation'),
        ),
        migrations.AddField(
            model_name='modelcall',
            name='for_visitor',
            field=models.BooleanField(db_default=False, default=False, verbose_name='for a visitor'),
        ),
        migrations.AddField(
            model_name='run',
            name='settled_from',
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name='run',
            name='settled_to',
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddConstraint(
            model_name='conversation',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('customer', None), ('owner', None), ('visitor__isnull', False)), models.Q(('customer__isnull', False), ('owner', None), ('visitor', None)), models.Q(('customer', None), ('owner__isnull', False), ('visitor', None)), _connector='OR'), name='has_exactly_one_owner'),
        ),
    ]
