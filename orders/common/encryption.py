"""Secrets that the database holds and the code must read back. A copy of the database alone does not show them.

The key follows from `SECRET_KEY`. After that has changed, the former one in `SECRET_KEY_FALLBACKS` still decrypts.
"""

import logging
from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.apps import apps as installed_apps
from django.apps.registry import Apps
from django.conf import settings
from django.db import models
from django.utils.crypto import salted_hmac

logger = logging.getLogger(__name__)


class Undecryptable(Exception):
    """It was encrypted under a `SECRET_KEY` that the settings no longer name."""


class EncryptedField(models.TextField):
    """Holds what `encrypt` returns. It does not decrypt as it is read, so a lost key never makes a row unreadable."""


def cipher() -> MultiFernet:
    secrets = [settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS]
    keys = [salted_hmac("stored secrets", "", secret, algorithm="sha256").digest() for secret in secrets]
    return MultiFernet([Fernet(urlsafe_b64encode(key)) for key in keys])


def encrypt(secret: str) -> str:
    return cipher().encrypt(secret.encode()).decode()


def decrypt(token: str) -> str:
    try:
        return cipher().decrypt(token).decode()
    except InvalidToken:
        raise Undecryptable from None


def encrypt_again(*, apps: Apps = installed_apps, **signal: object) -> None:
    """Move every stored secret to the current key. `migrate` ends with this, and the former key can then be dropped."""
    for model in apps.get_models():
        for field in model._meta.local_fields:
            if isinstance(field, EncryptedField):
                encrypt_column_again(model._default_manager.all(), field.name)


def encrypt_column_again(rows: models.QuerySet, column: str) -> None:
    for pk, token in rows.exclude(**{column: ""}).values_list("pk", column):
        try:
            # Matching on the old value spares one that is being replaced at this moment.
            rows.filter(pk=pk, **{column: token}).update(**{column: encrypt(decrypt(token))})
        except Undecryptable:
            advice = "Put the former SECRET_KEY in SECRET_KEY_FALLBACKS, and run migrate again."
            logger.warning("%s %s cannot be decrypted. %s", rows.model._meta.label, pk, advice)
