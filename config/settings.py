"""Every setting comes from the environment. docs/reference/settings.md describes them."""

import logging
import os
import secrets
import ssl
from operator import methodcaller
from pathlib import Path
from typing import Any

from config import environment as env

PACKAGE_DIR = Path(__file__).resolve().parent
IN_CHECKOUT = not (PACKAGE_DIR / "templates").is_dir()
# A wheel carries templates/ and static/ inside this package.
ASSETS_DIR = PACKAGE_DIR.parent if IN_CHECKOUT else PACKAGE_DIR
DATA_DIR = Path(env.text("SUPPORT_DATA_DIR") or (ASSETS_DIR if IN_CHECKOUT else Path.cwd()) / "support-data")


def generated_key() -> str:
    path = DATA_DIR / "secret-key"
    if not os.access(path, os.F_OK):
        env.require_writable("SUPPORT_DATA_DIR", DATA_DIR)
        path.touch(mode=0o600)
        path.write_text(secrets.token_urlsafe(50))
    return path.read_text()


# The shop

DEFAULT_SHOP_NAME = "Juniper Home"
SUPPORT_SHOP_NAME = env.text("SUPPORT_SHOP_NAME", DEFAULT_SHOP_NAME)
SUPPORT_SHOP_COLOR = env.text("SUPPORT_SHOP_COLOR", "#1d6b57")
TIME_ZONE = env.time_zone("SUPPORT_TIME_ZONE", "Asia/Shanghai")
LANGUAGE_CODE = env.language("SUPPORT_LANGUAGE", "en")
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
SUPPORT_IDENTITY_SECRET = env.text("SUPPORT_IDENTITY_SECRET")
SUPPORT_RETURN_DAYS = env.integer("SUPPORT_RETURN_DAYS", 30)
SUPPORT_TRANSIT_DAYS = env.integer("SUPPORT_TRANSIT_DAYS", 7)
SUPPORT_RETURN_INSTRUCTIONS = env.text("SUPPORT_RETURN_INSTRUCTIONS")
SUPPORT_IMAGE_HOSTS = [host.lower() for host in env.items("SUPPORT_IMAGE_HOSTS")]
SUPPORT_CHANGES_OFF = env.items("SUPPORT_CHANGES_OFF")
SUPPORT_EXAMPLES = env.items("SUPPORT_EXAMPLES")
SUPPORT_PROPOSAL_MINUTES = env.number("SUPPORT_PROPOSAL_MINUTES", 30)
SUPPORT_OPENING_HOURS = env.text("SUPPORT_OPENING_HOURS")
SUPPORT_RETENTION_DAYS = env.integer("SUPPORT_RETENTION_DAYS", 0)
SUPPORT_PUBLIC_URL = env.web_url("SUPPORT_PUBLIC_URL", "http://127.0.0.1:8000").rstrip("/")

# Other systems
SUPPORT_PLUGINS = env.items("SUPPORT_PLUGINS")

SUPPORT_SHOP_API_KEY = env.text("SUPPORT_SHOP_API_KEY")
SUPPORT_WEBHOOK_URL = env.text("SUPPORT_WEBHOOK_URL")
SUPPORT_WEBHOOK_SECRET = env.text("SUPPORT_WEBHOOK_SECRET")
SUPPORT_WIDGET_ORIGINS = [origin.rstrip("/").lower() for origin in env.items("SUPPORT_WIDGET_ORIGINS")]
KUAIDI100_CUSTOMER = env.text("KUAIDI100_CUSTOMER")
KUAIDI100_KEY = env.text("KUAIDI100_KEY")
KUAIDI100_SALT = env.text("KUAIDI100_SALT")
KUAIDI100_URL = env.web_url("KUAIDI100_URL", "https://poll.kuaidi100.com")
KUAIDI100_CALLBACK_URL = env.web_url("KUAIDI100_CALLBACK_URL", "")
EASYPOST_API_KEY = env.text("EASYPOST_API_KEY")
EASYPOST_WEBHOOK_SECRET = env.text("EASYPOST_WEBHOOK_SECRET")
EASYPOST_URL = env.web_url("EASYPOST_URL", "https://api.easypost.com/v2")

# A connected shop
WOOCOMMERCE_URL = env.private_url("WOOCOMMERCE_URL")
WOOCOMMERCE_KEY = env.text("WOOCOMMERCE_KEY")
WOOCOMMERCE_SECRET = env.text("WOOCOMMERCE_SECRET")
WOOCOMMERCE_WEBHOOK_SECRET = env.text("WOOCOMMERCE_WEBHOOK_SECRET")
SHOPIFY_SHOP = env.text("SHOPIFY_SHOP")
SHOPIFY_CLIENT_ID = env.text("SHOPIFY_CLIENT_ID")
SHOPIFY_CLIENT_SECRET = env.text("SHOPIFY_CLIENT_SECRET")
SHOPIFY_ACCESS_TOKEN = env.text("SHOPIFY_ACCESS_TOKEN")
SHOPIFY_URL = env.private_url("SHOPIFY_URL")
SUPPORT_SHOP_STATUSES = env.json_object("SUPPORT_SHOP_STATUSES")
SUPPORT_CURRENCY = env.currency("SUPPORT_CURRENCY")
SUPPORT_LIMIT_RATES = env.rates("SUPPORT_LIMIT_RATES")
SUPPORT_AUTO_REFUND_UP_TO = env.number("SUPPORT_AUTO_REFUND_UP_TO", 0)
SUPPORT_AGENT_REFUND_LIMIT = env.number("SUPPORT_AGENT_REFUND_LIMIT", 500)

# E-mail

globals().update(env.email("EMAIL_URL"))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.text("DEFAULT_FROM_EMAIL", "support@localhost")
SUPPORT_STAFF_EMAILS = env.items("SUPPORT_STAFF_EMAILS")
SUPPORT_MAILBOX_URL = env.mailbox_url("SUPPORT_MAILBOX_URL")
SUPPORT_INBOUND_MAIL_KEY = env.text("SUPPORT_INBOUND_MAIL_KEY")
SUPPORT_MAIL_REPLIES = env.one_of("SUPPORT_MAIL_REPLIES", "draft", "send")

# WeChat

WECHAT_APP_ID = env.text("WECHAT_APP_ID")
WECHAT_APP_SECRET = env.text("WECHAT_APP_SECRET")
WECHAT_TOKEN = env.text("WECHAT_TOKEN")
WECHAT_AES_KEY = env.text("WECHAT_AES_KEY")
WECHAT_URL = env.private_url("WECHAT_URL", "https://api.weixin.qq.com")

# The model

ANTHROPIC_API_KEY = env.text("ANTHROPIC_API_KEY")
ANTHROPIC_BASE_URL = env.web_url("ANTHROPIC_BASE_URL", "https://api.anthropic.com")
OPENAI_API_KEY = env.text("OPENAI_API_KEY")
OPENAI_BASE_URL = env.web_url("OPENAI_BASE_URL", "https://api.openai.com/v1")
only_openai_is_set = OPENAI_API_KEY and env.text("SUPPORT_MODEL") and not ANTHROPIC_API_KEY
SUPPORT_PROVIDER = env.text("SUPPORT_PROVIDER", "openai" if only_openai_is_set else "anthropic").lower()
SUPPORT_MODEL = env.text("SUPPORT_MODEL") or ("claude-sonnet-5-6" if SUPPORT_PROVIDER == "anthropic" else "")
SUPPORT_FALLBACK_MODEL = env.text("SUPPORT_FALLBACK_MODEL")
SUPPORT_SMALL_MODEL = env.text("SUPPORT_SMALL_MODEL")
SUPPORT_EMBEDDING_MODEL = env.text("SUPPORT_EMBEDDING_MODEL")
SUPPORT_EMBEDDING_FLOOR = env.number("SUPPORT_EMBEDDING_FLOOR", 0.4)
SUPPORT_HISTORY_TOKENS = env.integer("SUPPORT_HISTORY_TOKENS", 24_000)
SUPPORT_EFFORT = env.text("SUPPORT_EFFORT")
SUPPORT_MAX_TOKENS = env.integer("SUPPORT_MAX_TOKENS", 8000, least=1)
SUPPORT_MODEL_TIMEOUT = env.number("SUPPORT_MODEL_TIMEOUT", 15)
SUPPORT_MODEL_SILENCE = env.number("SUPPORT_MODEL_SILENCE", max(75, SUPPORT_MODEL_TIMEOUT))
SUPPORT_MODEL_VISION = env.flag("SUPPORT_MODEL_VISION", True)
SUPPORT_MODEL_STREAMING = env.flag("SUPPORT_MODEL_STREAMING", False)
SUPPORT_MODEL_FIELDS = env.json_object("SUPPORT_MODEL_FIELDS")
SUPPORT_MODEL_HEADERS = env.headers("SUPPORT_MODEL_HEADERS")
# US dollars for a million tokens.
SUPPORT_PRICES = {
    "claude-sonnet-5-6": {"input": 2, "output": 10, "cache_read": 0.10, "cache_write": 2.50},
    "claude-haiku-5-5": {"input": 0.10, "output": 0.50, "cache_read": 0.01, "cache_write": 0.125},
} | env.json_object("SUPPORT_PRICES")

# Limits

SUPPORT_MESSAGES_PER_MINUTE = env.integer("SUPPORT_MESSAGES_PER_MINUTE", 30)
SUPPORT_TOKENS_PER_DAY = env.integer("SUPPORT_TOKENS_PER_DAY", 2_000_000)
SUPPORT_SPEND_PER_DAY = env.number("SUPPORT_SPEND_PER_DAY", None)
SUPPORT_VISITORS = env.flag("SUPPORT_VISITORS", True)
SUPPORT_VISITOR_MESSAGES_PER_MINUTE = env.integer("SUPPORT_VISITOR_MESSAGES_PER_MINUTE", 15)
SUPPORT_VISITOR_TOKENS_PER_DAY = env.integer("SUPPORT_VISITOR_TOKENS_PER_DAY", 200_000)
SUPPORT_ALL_VISITORS_TOKENS_PER_DAY = env.integer("SUPPORT_ALL_VISITORS_TOKENS_PER_DAY", 5_000_000)
SUPPORT_ADDRESS_VISITORS_PER_HOUR = env.integer("SUPPORT_ADDRESS_VISITORS_PER_HOUR", 60)
SUPPORT_ADDRESS_POSTS_PER_MINUTE = env.integer("SUPPORT_ADDRESS_POSTS_PER_MINUTE", 100)
SUPPORT_PROXY_HOPS = env.integer("SUPPORT_PROXY_HOPS", 0)

# Processes

SUPPORT_LEASE_SECONDS = env.number("SUPPORT_LEASE_SECONDS", 20)
SUPPORT_WORKER_THREADS = env.integer("SUPPORT_WORKER_THREADS", 128, least=1)
SUPPORT_OUTBOX_THREADS = env.integer("SUPPORT_OUTBOX_THREADS", 8, least=1)
SUPPORT_WEB_PROCESSES = env.integer("SUPPORT_WEB_PROCESSES", 2, least=1)
SUPPORT_WEB_THREADS = env.integer("SUPPORT_WEB_THREADS", 96, least=1)
SUPPORT_POLL_HOLD_SECONDS = env.number("SUPPORT_POLL_HOLD_SECONDS", 2)
SUPPORT_METRICS_TOKEN = env.text("SUPPORT_METRICS_TOKEN")
SUPPORT_DEMO = SUPPORT_EVALUATION = False

DATABASES: dict[str, dict[str, Any]]
postgres = env.database("DATABASE_URL")
if postgres:
    # Nothing outlives a transaction, as behind PgBouncer the next may get another session. So no cursor stays on the
    # server, and Django by default prepares no statement.
    DATABASES = {"default": postgres | {"DISABLE_SERVER_SIDE_CURSORS": True}}
    DATABASES["default"].setdefault("OPTIONS", {}).update(
        pool={
            "min_size": 1,
            "max_size": env.integer("SUPPORT_DATABASE_CONNECTIONS", 10, least=1),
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
REDIS_URL = env.redis_url("REDIS_URL")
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

SECRET_KEY = env.text("SECRET_KEY") or generated_key()
SECRET_KEY_FALLBACKS = env.items("SECRET_KEY_FALLBACKS")
DEBUG = env.flag("DEBUG", False)
ALLOWED_HOSTS = env.items("ALLOWED_HOSTS", "127.0.0.1,localhost")

SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = env.flag("SUPPORT_HTTPS", True)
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
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "support_bot.middleware.content_security_policy",
    "django.middleware.locale.LocaleMiddleware",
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
            ]
        },
    }
]

MEDIA_ROOT = DATA_DIR / "files"
STORAGES = {
    "default": {"BACKEND": "support_bot.lib.storage.DataFolder"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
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
OTP_TOTP_ISSUER = SUPPORT_SHOP_NAME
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
        "support_bot": {"level": env.log_level("SUPPORT_LOG_LEVEL", logging.INFO)},
    },
}
