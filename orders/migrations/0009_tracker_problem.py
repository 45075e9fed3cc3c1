from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('orders', '0008_payment_ids'),
    ]

    operations = [
        migrations.AddField(
            model_name='tracker',
            name='problem',
            field=models.TextField(blank=True, db_default='', default='', help_text='Why the last look-up gave no news.'),
        ),
    ]
