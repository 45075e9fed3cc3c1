import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('orders', '0004_connected_shop'),
        ('support_bot', '0004_visitors_and_attachments'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='AddressProof',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('channel', models.CharField(max_length=20)),
                ('address', models.CharField(db_index=True, max_length=254)),
                ('expires_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='ChannelMessage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('channel', models.CharField(max_length=20, verbose_name='channel')),
                ('address', models.CharField(max_length=254, verbose_name='sender')),
                ('external_id', models.CharField(help_text="The channel's own ID for it.", max_length=255)),
                ('first_seq', models.PositiveIntegerField(default=0)),
                ('last_seq', models.PositiveIntegerField(default=0)),
                ('status', models.CharField(choices=[('received', 'Received'), ('set_aside', 'Set aside'), ('draft', 'Draft'), ('discarded', 'Discarded'), ('queued', 'To be sent'), ('held', 'Held until the customer writes'), ('sent', 'Sent'), ('failed', 'Not delivered')], max_length=10, verbose_name='status')),
                ('reason', models.TextField(blank=True, verbose_name='reason')),
                ('subject', models.CharField(blank=True, max_length=255, verbose_name='subject')),
                ('original', models.FileField(blank=True, upload_to='originals/%Y/%m')),
                ('details', models.JSONField(default=dict, help_text='Whatever else its channel needs to remember.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='time')),
            ],
            options={
                'verbose_name': 'channel message',
                'verbose_name_plural': 'channel messages',
                'default_permissions': ['view'],
            },
        ),
        migrations.CreateModel(
            name='Handoff',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('asked_at', models.DateTimeField(help_text='Empty if staff closed it without being asked for.', null=True)),
                ('answered_at', models.DateTimeField(db_index=True, null=True)),
                ('ended_at', models.DateTimeField(db_index=True, null=True)),
                ('was_closed', models.BooleanField(default=False, help_text='Otherwise it went back to the assistant.')),
            ],
        ),
        migrations.CreateModel(
            name='MailboxCursor',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('mailbox', models.TextField(help_text='The login, the server and the folder.', unique=True)),
                ('uid_validity', models.BigIntegerField(help_text='When the server changes it, all its UIDs are void.')),
                ('last_uid', models.BigIntegerField()),
                ('last_arrival', models.DateTimeField(help_text='When the newest mail that has been seen arrived.')),
                ('old_until', models.DateTimeField(help_text='Since the UIDs became void, this tells old mail from new.', null=True)),
            ],
            options={
                'default_permissions': [],
            },
        ),
        migrations.CreateModel(
            name='SavedReply',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(max_length=80, verbose_name='title')),
                ('language', models.CharField(blank=True, choices=[('en', 'English'), ('zh-hans', '简体中文')], max_length=10, verbose_name='language')),
                ('text', models.TextField(max_length=4000, verbose_name='text')),
            ],
            options={
                'verbose_name': 'saved reply',
                'verbose_name_plural': 'saved replies',
                'ordering': ['title'],
            },
        ),
        migrations.CreateModel(
            name='SetupTest',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('asked_at', models.DateTimeField(null=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('findings', models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name='Tag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=40, unique=True, verbose_name='name')),
            ],
            options={
                'verbose_name': 'tag',
                'verbose_name_plural': 'tags',
                'ordering': ['name'],
            },
        ),
        migrations.AlterModelOptions(
            name='conversation',
            options={'default_permissions': ['view'], 'permissions': [('answer_conversation', 'Can take over and answer conversations'), ('export_conversation', 'Can export conversations'), ('view_dashboard', 'Can view the dashboard'), ('ask_about_shop', 'Can ask about the shop'), ('act_on_orders', 'Can change orders from a conversation'), ('refund_without_limit', "Can refund more than an agent's limit"), ('manage_team', 'Can invite and manage staff')], 'verbose_name': 'conversation', 'verbose_name_plural': 'conversations'},
        ),
        migrations.AlterModelOptions(
            name='proposal',
            options={'permissions': [('handle_request', 'Can finish or decline what must be done in the shop by hand'), ('approve_refund', 'Can approve or decline refunds')]},
        ),
        migrations.AddField(
            model_name='article',
            name='passages_version',
            field=models.PositiveSmallIntegerField(db_default=0, default=0, editable=False),
        ),
        migrations.AddField(
            model_name='article',
            name='read_at',
            field=models.DateTimeField(editable=False, null=True, verbose_name='last read'),
        ),
        migrations.AddField(
            model_name='article',
            name='read_error',
            field=models.TextField(blank=True, db_default='', default='', editable=False),
        ),
        migrations.AddField(
            model_name='article',
            name='source_digest',
            field=models.CharField(blank=True, db_default='', default='', editable=False, max_length=64),
        ),
        migrations.AddField(
            model_name='article',
            name='source_url',
            field=models.URLField(blank=True, db_default='', default='', help_text='The text is read again from this page every day, unless it has been edited here.', max_length=1000, verbose_name='source page'),
        ),
        migrations.AddField(
            model_name='article',
            name='tried_at',
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name='conversation',
            name='address',
            field=models.CharField(blank=True, db_default='', help_text="The customer's, on that channel.", max_length=254),
        ),
        migrations.AddField(
            model_name='conversation',
            name='began_on_web',
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.AddField(
            model_name='conversation',
            name='channel',
            field=models.CharField(db_default='web', default='web', max_length=20, verbose_name='channel'),
        ),
        migrations.AddField(
            model_name='conversation',
            name='relayed_seq',
            field=models.PositiveIntegerField(db_default=0, default=0, help_text='How far its channel has the turns.'),
        ),
        migrations.AddField(
            model_name='conversation',
            name='snoozed_until',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='modelcall',
            name='exchange',
            field=models.JSONField(editable=False, help_text='What was sent and what came back, redacted.', null=True),
        ),
        migrations.AddField(
            model_name='passage',
            name='vector',
            field=models.BinaryField(null=True),
        ),
        migrations.AddField(
            model_name='passage',
            name='vector_model',
            field=models.CharField(blank=True, db_default='', default='', max_length=200),
        ),
        migrations.AddField(
            model_name='proposal',
            name='write',
            field=models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='orders.shopwrite'),
        ),
        migrations.AddField(
            model_name='turn',
            name='moved_by',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='turn',
            name='unreadable',
            field=models.BooleanField(db_default=False, default=False, help_text='Its text is ours, and only names what the customer sent.'),
        ),
        migrations.AddField(
            model_name='turn',
            name='unsent',
            field=models.BooleanField(db_default=False, default=False, help_text='Its channel was never given it.'),
        ),
        migrations.AlterField(
            model_name='proposal',
            name='status',
            field=models.CharField(choices=[('pending', 'Waiting for you'), ('applying', 'Under way'), ('with_staff', 'With staff'), ('done', 'Confirmed'), ('declined', 'Declined'), ('refused', 'No longer possible'), ('expired', 'Expired'), ('superseded', 'Replaced')], default='pending', max_length=12),
        ),
        migrations.AddIndex(
            model_name='turn',
            index=models.Index(condition=models.Q(('staff__isnull', False)), fields=['created_at'], name='staff_turns'),
        ),
        migrations.AddField(
            model_name='addressproof',
            name='conversation',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='address_proofs', to='support_bot.conversation'),
        ),
        migrations.AddField(
            model_name='channelmessage',
            name='conversation',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='channel_messages', to='support_bot.conversation'),
        ),
        migrations.AddField(
            model_name='channelmessage',
            name='decided_by',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='handoff',
            name='answered_by',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='handoff',
            name='closed_by',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='handoff',
            name='conversation',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='handoffs', to='support_bot.conversation'),
        ),
        migrations.AddField(
            model_name='conversation',
            name='tags',
            field=models.ManyToManyField(related_name='conversations', to='support_bot.tag', verbose_name='tags'),
        ),
        migrations.AddIndex(
            model_name='conversation',
            index=models.Index(condition=models.Q(('flagged', True)), fields=['updated_at'], name='flagged_conversations'),
        ),
        migrations.AddIndex(
            model_name='conversation',
            index=models.Index(condition=models.Q(models.Q(('channel', 'web'), _negated=True), ('relayed_seq__lt', models.F('last_seq'))), fields=['updated_at'], name='owed_to_a_channel'),
        ),
        migrations.AddIndex(
            model_name='channelmessage',
            index=models.Index(fields=['address', 'created_at'], name='messages_by_address'),
        ),
        migrations.AddIndex(
            model_name='channelmessage',
            index=models.Index(fields=['status', 'created_at'], name='messages_by_status'),
        ),
        migrations.AddConstraint(
            model_name='channelmessage',
            constraint=models.UniqueConstraint(fields=('external_id', 'channel', 'address'), name='stored_once'),
        ),
    ]
