from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_noop

from orders.common.encryption import EncryptedField


class StoredSetting(models.Model):
    """As the environment would hold it: under the same name, and as the same text."""

    name = models.CharField(primary_key=True, max_length=100)
    text = models.TextField(blank=True)
    secret = EncryptedField(blank=True, help_text="In place of the text.")
    from_browser = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        permissions = [("own_shop", gettext_noop("Can change settings, and teach the assistant"))]

    def __str__(self) -> str:
        return self.name


class SettingChange(models.Model):
    """Of a secret it holds only a mask."""

    name = models.CharField(max_length=100)
    old = models.TextField(blank=True)
    new = models.TextField(blank=True)
    by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", help_text="Empty for a command."
    )
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name
