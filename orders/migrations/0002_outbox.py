from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("orders", "0001_initial")]

    operations = [
        migrations.RenameModel("Webhook", "Delivery"),
        migrations.AlterModelOptions(
            name="delivery",
            options={
                "default_permissions": (),
                "permissions": [
                    ("view_webhook", "Can view the outbox"),
                    ("change_webhook", "Can resend from the outbox"),
                ],
                "verbose_name": "outbox entry",
                "verbose_name_plural": "outbox",
            },
        ),
        migrations.AddField("delivery", "kind", models.CharField(default="webhook", max_length=40, verbose_name="kind")),
        migrations.AlterField(
            "delivery",
            "status",
            models.CharField(
                choices=[("pending", "To be sent"), ("delivered", "Sent"), ("failed", "Given up"), ("skipped", "Skipped")],
                default="pending",
                max_length=10,
                verbose_name="status",
            ),
        ),
    ]
