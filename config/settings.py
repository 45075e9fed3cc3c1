"""What a process needs in order to start, from the environment. docs/reference/settings.md describes it."""

import os
import secrets
import ssl
from operator import methodcaller
from pathlib import Path
from typing import Any

from config import environment as env
from orders.common.languages import CUSTOMER_LANGUAGES
from orders.common.settings import kinds

PACKAGE_DIR = Path(__file__).resolve().parent
IN_CHECKOUT = not (PACKAGE_DIR / "templates").is_dir()
# A wheel carries templates/ and static/ inside this package.
ASSETS_DIR = PACKAGE_DIR.parent if IN_CHECKOUT else PACKAGE_DIR
DATA_DIR = Path(
    env.read("SUPPORT_DATA_DIR", kinds.TEXT) or (ASSETS_DIR if IN_CHECKOUT else Path.cwd()) / "support-data"
)


def generated_key() -> str:
    path = DATA_DIR / "secret-key"
    if not os.access(path, os.F_OK):
        env.require_writable("SUPPORT_DATA_DIR", DATA_DIR)
        path.touch(mode=0o600)
        path.write_text(secrets.token_urlsafe(50))
    return path.read_text()


# What an owner can also set in admin. Each process lays the stored values over these, and keeps them up to date.

globals().update(env.owners_settings())
# What the server decides, although the environment does not set it.
FIXED_SETTINGS: list[str] = []
# The stored addresses that may reach only the public internet and these networks. Each process keeps it up to date.
TYPED_IN_BROWSER: frozenset[str] = frozenset()
SUPPORT_PRIVATE_NETWORKS = env.read("SUPPORT_PRIVATE_NETWORKS", env.NETWORKS)

LANGUAGES = list(CUSTOMER_LANGUAGES.items())
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
EMAIL_TIMEOUT = 20

# What names code or files on the server

SUPPORT_PLUGINS = env.read("SUPPORT_PLUGINS", kinds.LIST)
SUPPORT_EXAMPLES = env.read("SUPPORT_EXAMPLES", kinds.LIST)

# Other services' own addresses, which tests replace

KUAIDI100_URL = env.read("KUAIDI100_URL", kinds.WEB_URL, "https://poll.kuaidi100.com")
EASYPOST_URL = env.read("EASYPOST_URL", kinds.WEB_URL, "https://api.easypost.com/v2")
SHOPIFY_URL = env.read("SHOPIFY_URL", kinds.PRIVATE_URL)
WECHAT_URL = env.read("WECHAT_URL", kinds.PRIVATE_URL, "https://api.weixin.qq.com")

# Processes

SUPPORT_LEASE_SECONDS = env.read("SUPPORT_LEASE_SECONDS", kinds.NUMBER, "20")
SUPPORT_WORKER_THREADS = env.read("SUPPORT_WORKER_THREADS", kinds.whole(1), "128")
SUPPORT_OUTBOX_THREADS = env.read("SUPPORT_OUTBOX_THREADS", kinds.whole(1), "8")
SUPPORT_WEB_PROCESSES = env.read("SUPPORT_WEB_PROCESSES", kinds.whole(1), "2")
SUPPORT_WEB_THREADS = env.read("SUPPORT_WEB_THREADS", kinds.whole(1), "96")
SUPPORT_POLL_HOLD_SECONDS = env.read("SUPPORT_POLL_HOLD_SECONDS", kinds.NUMBER, "2")
SUPPORT_PROXY_HOPS = env.read("SUPPORT_PROXY_HOPS", kinds.whole(), "0")
SUPPORT_METRICS_TOKEN = env.read("SUPPORT_METRICS_TOKEN", kinds.TEXT)
SUPPORT_DEMO = SUPPORT_EVALUATION = False

DATABASES: dict[str, dict[str, Any]]
postgres = env.read("DATABASE_URL", env.DATABASE)
if postgres:
    # Nothing outlives a transaction, as behind PgBouncer the next may get another session. So no cursor stays on the
    # server, and Django by default prepares no statement.
    DATABASES = {"default": postgres | {"DISABLE_SERVER_SIDE_CURSORS": True}}
    DATABASES["default"].setdefault("OPTIONS", {}).update(
        pool={
            "min_size": 1,
            "max_size": env.read("SUPPORT_DATABASE_CONNECTIONS", kinds.whole(1), "10"),
            "timeout": 10,
            # A pool doubles its wait after each failure to connect, up to minutes. This makes it start again instead.
            "reconnect_timeout": 2,
            "reconnect_failed": methodcaller("check"),
        },
        connect_timeout=5,
    )
else:
    env.require_writable("SUPPORT_DATA_DIR", DATA_DIR)
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "db.sqlite3",
            # SQLite has no row locks. IMMEDIATE takes the write lock as a transaction begins, which does their job.
            "OPTIONS": {"transaction_mode": "IMMEDIATE", "init_command": "PRAGMA journal_mode=WAL", "timeout": 30},
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# The database holds the work and a task only prompts a worker, so publishing fails fast, and Redis keeps neither a
# result nor a copy of the tasks that a worker has taken.
REDIS_URL = env.read("REDIS_URL", env.REDIS_URL)
CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, float] = (
    {"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 2, "ack_emulation": False}
    if REDIS_URL
    else {"polling_interval": 0.02}
)
# Unlike redis-py, which the cache and the wake-ups use directly, Celery checks no certificate unless told to.
CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED} if REDIS_URL.startswith("rediss:") else None
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

# The cache holds only what can be lost at any moment.
CACHES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL,
        "OPTIONS": {"socket_connect_timeout": 0.5, "socket_timeout": 0.5},
    }
    if REDIS_URL
    else {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 10_000}}
}

# The web

SECRET_KEY = env.read("SECRET_KEY", kinds.TEXT) or generated_key()
SECRET_KEY_FALLBACKS = env.read("SECRET_KEY_FALLBACKS", kinds.LIST)
DEBUG = env.read("DEBUG", env.SHARED_FLAG, "0")
ALLOWED_HOSTS = env.read("ALLOWED_HOSTS", kinds.LIST, "127.0.0.1,localhost")

SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = env.read("SUPPORT_HTTPS", kinds.FLAG, "1")
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if SECURE_SSL_REDIRECT else None
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = SECURE_SSL_REDIRECT
SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$", r"^api/v1/carriers/kuaidi100$"]

INSTALLED_APPS = [
    "support_bot",
    "orders",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
    "django_otp",
    "django_otp.plugins.otp_static",
    "django_otp.plugins.otp_totp",
    "rest_framework",
    "drf_spectacular",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "support_bot.middleware.answer_on_any_host",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "support_bot.web.static_files.serve_static_files",
    "support_bot.middleware.content_security_policy",
    "support_bot.middleware.ChooseLanguage",
    "django.middleware.common.CommonMiddleware",
    "support_bot.middleware.refuse_unstorable_text",
    "support_bot.middleware.ExplainUnwritableStorage",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "support_bot.middleware.require_code",
]
ROOT_URLCONF = "config.urls"
WSGI_APPLICATION = "config.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A file in the data folder overrides the one of the same name that ships with the product.
        "DIRS": [DATA_DIR / "templates", ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "support_bot.web.pages.shop_context",
                "support_bot.web.languages.languages_context",
            ]
        },
    }
]

MEDIA_ROOT = DATA_DIR / "files"
STORAGES = {
    "default": {"BACKEND": "support_bot.lib.storage.DataFolder"},
    "staticfiles": {"BACKEND": "support_bot.web.static_files.Versioned"},
}
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0

CSRF_FAILURE_VIEW = "support_bot.web.pages.csrf_failure"
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "chat"
LOGOUT_REDIRECT_URL = "sign-in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["support_bot.api.plumbing.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "support_bot.api.plumbing.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "support-bot",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "support_bot.lib.logs.JSONFormatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "httpx2": {"level": "WARNING"},  # Below this it logs each address, and WeChat's hold the access token.
        "support_bot": {"level": env.read("SUPPORT_LOG_LEVEL", env.LOG_LEVEL, "INFO")},
    },
}
