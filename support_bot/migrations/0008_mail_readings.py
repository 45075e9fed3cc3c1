from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('support_bot', '0007_withdrawn_proposals'),
    ]

    operations = [
        migrations.CreateModel(
            name='MailReading',
            fields=[
                ('digest', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('attempts', models.PositiveIntegerField(default=0)),
                ('lease_token', models.UUIDField(null=True)),
                ('lease_until', models.DateTimeField()),
            ],
            options={
                'default_permissions': [],
            },
        ),
    ]
