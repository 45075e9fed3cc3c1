from base64 import b64encode

import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.utils.crypto import pbkdf2

from orders.common.encryption import EncryptedField, decrypt, encrypt


def conceal(apps: Apps, schema_editor: object) -> None:
    devices = apps.get_model("otp_totp", "TOTPDevice").objects
    for pk, key in devices.values_list("pk", "key"):
        # Raw, so that only the new table is written.
        apps.get_model("support_bot", "Authenticator")(totpdevice_ptr_id=pk, secret=encrypt(key)).save_base(raw=True)
    devices.update(key="")
    for code in apps.get_model("otp_static", "StaticToken").objects.all():
        code.token = b64encode(pbkdf2(code.token, f"recovery code {code.device_id}", 100_000, dklen=12)).decode()
        code.save()


def reveal(apps: Apps, schema_editor: object) -> None:
    """A digest cannot be turned back into its recovery code."""
    for pk, secret in apps.get_model("support_bot", "Authenticator").objects.values_list("pk", "secret"):
        apps.get_model("otp_totp", "TOTPDevice").objects.filter(pk=pk).update(key=decrypt(secret))
    apps.get_model("otp_static", "StaticToken").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [
        ("otp_static", "0003_add_timestamps"),
        ("otp_totp", "0003_add_timestamps"),
        ("support_bot", "0005_desk_and_channels"),
    ]

    operations = [
        migrations.CreateModel(
            name="Authenticator",
            fields=[
                (
                    "totpdevice_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="otp_totp.totpdevice",
                    ),
                ),
                ("secret", EncryptedField()),
            ],
            options={"default_permissions": ()},
            bases=("otp_totp.totpdevice",),
        ),
        migrations.RunPython(conceal, reveal),
    ]
