from django.db import migrations, models
from django.apps.registry import Apps


def date_open_links(apps: Apps, schema_editor: object) -> None:
    messages = apps.get_model("support_bot.ChannelMessage").objects.filter(status__in=["sent", "failed"])
    for proposal in apps.get_model("support_bot.Proposal").objects.filter(status="pending"):
        seq = models.Subquery(proposal.turns.values("seq")[:1])
        message = messages.filter(conversation=proposal.conversation_id, first_seq__lte=seq, last_seq__gte=seq).first()
        if message:
            proposal.link_sent_at = message.created_at
            proposal.save(update_fields=["link_sent_at"])


def take_mail_off_visitors_pages(apps: Apps, schema_editor: object) -> None:
    """A visitor's chat that a mail has joined goes on by mail alone, as its reader never proved that address."""
    received = apps.get_model("support_bot.ChannelMessage").objects.filter(
        status="received", conversation__began_on_web=True, conversation__visitor__isnull=False
    )
    conversations = apps.get_model("support_bot.Conversation").objects
    for message in list(received.order_by("pk")):
        chat = conversations.filter(pk=message.conversation_id)
        chat.filter(channel="web").update(relayed_seq=models.F("last_seq"))
        chat.update(began_on_web=False, channel=message.channel, address=message.address, contact_email="")


class Migration(migrations.Migration):

    dependencies = [
        ('support_bot', '0006_encrypted_two_step'),
    ]

    operations = [
        migrations.AddField(
            model_name='proposal',
            name='link_sent_at',
            field=models.DateTimeField(help_text='When a message first took its link to the customer.', null=True),
        ),
        migrations.AlterField(
            model_name='proposal',
            name='status',
            field=models.CharField(choices=[('pending', 'Waiting for you'), ('applying', 'Under way'), ('with_staff', 'With staff'), ('done', 'Confirmed'), ('declined', 'Declined'), ('refused', 'No longer possible'), ('expired', 'Expired'), ('superseded', 'Replaced'), ('withdrawn', 'Withdrawn')], default='pending', max_length=12),
        ),
        migrations.RunPython(date_open_links, migrations.RunPython.noop),
        migrations.RunPython(take_mail_off_visitors_pages, migrations.RunPython.noop),
    ]
