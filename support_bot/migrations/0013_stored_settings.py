import django.db.models.deletion
import django.utils.timezone
import orders.common.encryption
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models


def keep_the_time_zone(apps: Apps, schema_editor: object) -> None:
    """The default was Shanghai. A database has content types only once a whole `migrate` has run on it."""
    if apps.get_model("contenttypes.ContentType").objects.exists():
        apps.get_model("support_bot.StoredSetting").objects.create(name="SUPPORT_TIME_ZONE", text="Asia/Shanghai")


class Migration(migrations.Migration):

    dependencies = [
        ('support_bot', '0012_outcome_turns'),
        ('contenttypes', '0002_remove_content_type_name'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='StoredSetting',
            fields=[
                ('name', models.CharField(max_length=100, primary_key=True, serialize=False)),
                ('text', models.TextField(blank=True)),
                ('secret', orders.common.encryption.EncryptedField(blank=True, help_text='In place of the text.')),
                ('from_browser', models.BooleanField(default=False)),
            ],
            options={
                'permissions': [('own_shop', 'Can change settings, and teach the assistant')],
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='SettingChange',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('old', models.TextField(blank=True)),
                ('new', models.TextField(blank=True)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('by', models.ForeignKey(help_text='Empty for a command.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-pk'],
                'default_permissions': (),
            },
        ),
        migrations.RunPython(keep_the_time_zone, migrations.RunPython.noop),
    ]
