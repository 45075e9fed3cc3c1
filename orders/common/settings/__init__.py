"""What an owner can set. Each setting is declared once, for the environment, admin, `configure` and the docs.

Code reads the values from `django.conf.settings`. What a process needs in order to start is in `config/settings.py`.
"""

from collections.abc import Mapping
from typing import Any

from environ import Env

from orders.common.languages import staff_language
from orders.common.settings.channels import EMAIL, WECHAT
from orders.common.settings.connections import CARRIERS, OWN_SYSTEM, SHOPIFY, WOOCOMMERCE
from orders.common.settings.kinds import uses_oauth
from orders.common.settings.model import MODEL
from orders.common.settings.shop import CHAT, LIMITS, RULES, SHOP

SECTIONS = {
    section.name: section
    for section in (SHOP, RULES, MODEL, CHAT, WOOCOMMERCE, SHOPIFY, OWN_SYSTEM, CARRIERS, EMAIL, WECHAT, LIMITS)
}
SETTINGS = {setting.name: setting for section in SECTIONS.values() for setting in section.settings}

GUARDED_SMTP = "orders.common.smtp.SMTPBackend"
OAUTH_SMTP = "support_bot.mail_oauth.smtp.Backend"
# US dollars for a million tokens.
KNOWN_PRICES = {
    "claude-sonnet-5-6": {"input": 2, "output": 10, "cache_read": 0.10, "cache_write": 2.50},
    "claude-haiku-5-5": {"input": 0.10, "output": 0.50, "cache_read": 0.01, "cache_write": 0.125},
}


def with_what_follows(values: Mapping[str, Any]) -> dict[str, Any]:
    """Adds the defaults that depend on another setting, and the names by which Django knows some."""
    only_openai_is_set = values["OPENAI_API_KEY"] and values["SUPPORT_MODEL"] and not values["ANTHROPIC_API_KEY"]
    provider = values["SUPPORT_PROVIDER"] or ("openai" if only_openai_is_set else "anthropic")
    mail = Env.email_url_config(values["EMAIL_URL"] or "dummymail://")
    smtp = OAUTH_SMTP if uses_oauth(values["EMAIL_URL"]) else GUARDED_SMTP
    return {
        **values,
        "SUPPORT_PROVIDER": provider,
        "SUPPORT_MODEL": values["SUPPORT_MODEL"] or ("claude-sonnet-5-6" if provider == "anthropic" else ""),
        "SUPPORT_MODEL_SILENCE": values["SUPPORT_MODEL_SILENCE"] or max(75, values["SUPPORT_MODEL_TIMEOUT"]),
        "SUPPORT_PRICES": KNOWN_PRICES | values["SUPPORT_PRICES"],
        "TIME_ZONE": values["SUPPORT_TIME_ZONE"],
        # Django's default serves commands, notes and mail to staff. Customers' default is SUPPORT_LANGUAGE itself.
        "LANGUAGE_CODE": staff_language(values["SUPPORT_LANGUAGE"]),
        "OTP_TOTP_ISSUER": values["SUPPORT_SHOP_NAME"],
        "EMAIL_USE_TLS": False,
        "EMAIL_USE_SSL": False,
        **mail,
        "EMAIL_BACKEND": smtp if "smtp" in mail["EMAIL_BACKEND"] else mail["EMAIL_BACKEND"],
        "EMAIL_HOST": mail["EMAIL_HOST"] or "localhost",
    }


def source_of(name: str) -> str:
    """The setting that one of Django's follows from."""
    if name.startswith("EMAIL_"):
        return "EMAIL_URL"
    return {"TIME_ZONE": "SUPPORT_TIME_ZONE", "LANGUAGE_CODE": "SUPPORT_LANGUAGE"}.get(name, name)
