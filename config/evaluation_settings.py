"""Used by the `evaluate` command alone. Each process gets a throwaway database, and trials reach only the model."""

import atexit
import os
import shutil
import tempfile
from decimal import Decimal
from importlib import import_module
from pathlib import Path

from config.isolation import isolate
from config.settings import *  # noqa: F403

shop_settings = import_module(os.environ.get("SUPPORT_BASE_SETTINGS", "config.settings"))
globals().update({name: value for name, value in vars(shop_settings).items() if name.isupper()})

folder = tempfile.mkdtemp(prefix="support-bot-evaluation-")
atexit.register(shutil.rmtree, folder, ignore_errors=True)

SUPPORT_EVALUATION = True
# Read once, for the model's settings and the guidance. It is not in DATABASES, where any query might find it.
SUPPORT_REAL_DATABASE = shop_settings.DATABASES["default"]
globals().update(isolate(Path(folder), pragma="synchronous=OFF"))

# The figure is for one model under the default rules, whatever the hour.
SUPPORT_FALLBACK_MODEL = SUPPORT_OPENING_HOURS = ""
SUPPORT_CHANGES_OFF: list[str] = []
SUPPORT_STAGE, SUPPORT_PAUSED = "live", False
SUPPORT_RETURN_DAYS = 30
SUPPORT_TRANSIT_DAYS = 7
SUPPORT_CHANGE_HOURS = None
SUPPORT_FINAL_SALE_TAGS = ["final-sale"]
SUPPORT_APPROVE_RETURNS_UP_TO = Decimal(0)
SUPPORT_MESSAGES_PER_MINUTE = SUPPORT_TOKENS_PER_DAY = 10**9
SUPPORT_SPEND_PER_DAY = None
