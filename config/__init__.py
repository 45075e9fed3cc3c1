import support_bot.compat  # noqa: F401  Some released names were in this package.
from config.celery import app as celery_app

__all__ = ["celery_app"]
