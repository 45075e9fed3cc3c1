"""The settings that keep `demo` and `evaluate` away from a shop's real data and servers."""

import os
import runpy
from pathlib import Path

from django.conf import global_settings

BLANK = (
    *("REDIS_URL", "SUPPORT_WEBHOOK_URL", "SUPPORT_MAILBOX_URL", "SUPPORT_INBOUND_MAIL_KEY"),
    *("EMAIL_HOST", "EMAIL_HOST_USER", "EMAIL_HOST_PASSWORD"),
    *("WECHAT_APP_ID", "WECHAT_APP_SECRET", "WECHAT_TOKEN", "WECHAT_AES_KEY", "WECHAT_URL"),
)
CELERY_SERVERS = ("BROKER_READ_URL", "BROKER_WRITE_URL", "BROKER_TRANSPORT", "BROKER_USE_SSL", "RESULT_BACKEND")


def isolate(folder: Path, *, pragma: str) -> dict[str, object]:
    """What to lay over the shop's settings, so that all is stored in `folder` or in memory."""
    # Celery would prefer these to any setting.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    folder.mkdir(parents=True, exist_ok=True)
    database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": folder / "db.sqlite3",
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "init_command": f"PRAGMA {pragma}", "timeout": 30},
    }
    cache = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 10_000}}
    # Read afresh, as the shop's module may have added its bucket, or a handler that sends mail, to the imported one.
    shipped = runpy.run_path(str(Path(__file__).with_name("settings.py")))
    return {
        **dict.fromkeys(BLANK, ""),
        "FIXED_SETTINGS": [*BLANK, "EMAIL_URL"],
        **{f"CELERY_{name}": None for name in CELERY_SERVERS},
        "CELERY_BROKER_URL": "memory://localhost/",
        "CELERY_BROKER_TRANSPORT_OPTIONS": {"polling_interval": 0.02},
        "DATABASES": {"default": database},
        "DATABASE_ROUTERS": [],
        "CACHES": {"default": cache},
        "SESSION_ENGINE": global_settings.SESSION_ENGINE,
        "STORAGES": shipped["STORAGES"],
        "MEDIA_ROOT": folder / "files",
        "EMAIL_BACKEND": "django.core.mail.backends.dummy.EmailBackend",
        "LOGGING": shipped["LOGGING"],
    }
