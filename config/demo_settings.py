"""Used by the `demo` command alone: plain HTTP on loopback, with one-click sign-in."""

import secrets

from config import environment as env
from config.settings import *  # noqa: F403

SUPPORT_DEMO = True
SUPPORT_WORKER_THREADS = 16
SUPPORT_IDENTITY_SECRET = env.text("SUPPORT_IDENTITY_SECRET") or secrets.token_hex(32)  # For the storefront.
ROOT_URLCONF = "config.demo_urls"
# A web page could otherwise point its own host name at loopback and use the one-click sign-in.
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = False
SECURE_HSTS_SECONDS = 0
EMAIL_BACKEND = "django.core.mail.backends.console.EmailBackend"
