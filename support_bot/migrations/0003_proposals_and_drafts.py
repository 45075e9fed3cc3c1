from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("support_bot", "0002_outbox")]

    operations = [
        migrations.RenameModel("Action", "Proposal"),
        migrations.RemoveField("run", "activity"),
        migrations.RemoveField("run", "draft"),
    ]
