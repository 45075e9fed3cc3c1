"""All that `evaluate` takes from the shop's own database. It only reads there."""

from copy import deepcopy
from pathlib import Path

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.utils import ConnectionHandler

from orders.common.settings.model import MODEL
from support_bot.models import StoredSetting, TeachingVersion

ALIAS = "real shop"
# The figure is for one model.
NAMES = {setting.name for setting in MODEL.settings} - {"SUPPORT_FALLBACK_MODEL"}


def copy_model_and_teaching() -> None:
    """Rows are copied as they are, so secrets stay encrypted, and the environment still wins."""
    database = deepcopy(settings.SUPPORT_REAL_DATABASE)  # type: ignore[misc]
    database.setdefault("OPTIONS", {}).pop("pool", None)
    real = ConnectionHandler({DEFAULT_DB_ALIAS: database})[DEFAULT_DB_ALIAS]
    if real.vendor == "sqlite" and not Path(database["NAME"]).exists():
        return  # Connecting would make one.
    connections[ALIAS] = real
    try:
        stored = list(StoredSetting.objects.using(ALIAS).filter(name__in=NAMES))
        versions = list(TeachingVersion.objects.using(ALIAS)[:1])
    finally:
        real.close()
        del connections[ALIAS]
    StoredSetting.objects.bulk_create(stored)
    TeachingVersion.objects.bulk_create(versions)
