"""What the `demo` command lays over the shop's settings: plain HTTP on loopback, with one-click sign-in.

They are set by a call and not by this module's names, so no other command gets them by naming or importing it.
"""

import secrets

from django.conf import settings

from config.isolation import isolate
from config.settings import *  # noqa: F403


def switch_to_demo() -> None:
    # The file that other commands fall back to, so that `import_orders` can fill the demo. No server ever uses it.
    overrides = isolate(settings.DATA_DIR, pragma="journal_mode=WAL") | {
        "SUPPORT_DEMO": True,
        "SUPPORT_WORKER_THREADS": 16,
        "SUPPORT_IDENTITY_SECRET": settings.SUPPORT_IDENTITY_SECRET or secrets.token_hex(32),  # For the storefront.
        "SHOP_URLCONF": settings.ROOT_URLCONF,
        "ROOT_URLCONF": "config.demo_urls",
        # A web page could otherwise point its own host name at loopback and use the one-click sign-in.
        "ALLOWED_HOSTS": ["127.0.0.1", "localhost"],
        "SECURE_SSL_REDIRECT": False,
        "SESSION_COOKIE_SECURE": False,
        "CSRF_COOKIE_SECURE": False,
        "SECURE_HSTS_SECONDS": 0,
        "EMAIL_BACKEND": "support_bot.demo.mailbox.Backend",
    }
    for name, value in overrides.items():
        setattr(settings, name, value)
