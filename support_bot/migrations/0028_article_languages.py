from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("support_bot", "0027_mail_refusals"),
    ]

    operations = [
        migrations.AddField(
            model_name="article",
            name="language",
            field=models.CharField(db_default="", default="", editable=False, max_length=10),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(fields=["language", "title", "id"], name="articles_as_listed"),
        ),
    ]
