"""Reads settings from the environment. An empty one counts as unset, and a malformed one is refused by name."""

import gettext
import json
import logging
import math
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit
from zoneinfo import ZoneInfo

from babel.numbers import is_currency
from django.core.exceptions import ImproperlyConfigured
from django.utils.translation import to_locale
from environ import Env

Value = TypeVar("Value")
Default = TypeVar("Default")

FLAGS = dict.fromkeys(Env.BOOLEAN_TRUE_STRINGS, True) | dict.fromkeys(("false", "off", "n", "no", "0"), False)

POSTGRES_URL = re.compile(r"(postgres(ql)?|psql|pgsql|postgis|timescale(gis)?)(\+\w+)?://", re.IGNORECASE)


def supported_variant(code: str) -> str:
    """Django serves our one Chinese for every other, such as zh-cn."""
    return "zh-hans" if code.lower().partition("-")[0] == "zh" else code.lower()


# Django's own gettext needs the settings that are being read here.
LOCALE = to_locale(supported_variant(os.environ.get("SUPPORT_LANGUAGE", "en")))
_ = gettext.translation("django", Path(__file__).parent / "locale", [LOCALE], fallback=True).gettext


def read(name: str, default: Default, parse: Callable[[str], Value], refusal: str) -> Value | Default:
    """A refusal shows neither the value nor the parser's own error, as either may hold a password."""
    value = os.environ.get(name)
    if not value:
        return default
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ImproperlyConfigured(f"{name}: " + _("It must be UTF-8 text.")) from None
    try:
        return parse(value)
    except (ValueError, LookupError, OSError):
        raise ImproperlyConfigured(f"{name}: {refusal}") from None


def require(condition: object) -> None:
    if not condition:
        raise ValueError


def like(example: str) -> str:
    return _("It must look like %(example)s.") % {"example": example}


def text(name: str, default: str = "") -> str:
    return read(name, default, str, "")


def items(name: str, default: str = "") -> list[str]:
    return [item.strip() for item in text(name, default).split(",") if item.strip()]


def flag(name: str, default: bool) -> bool:
    if not name.startswith("SUPPORT_"):
        # It may be meant for another program, as in DEBUG=release, and then it counts as off.
        return read(name, default, lambda value: Env.parse_value(value, bool), "")
    return read(name, default, lambda value: FLAGS[value.strip().lower()], _("It must be 1 or 0."))


def integer(name: str, default: int, *, least: int = 0) -> int:
    def parse(value: str) -> int:
        require(int(value) >= least)
        return int(value)

    return read(name, default, parse, _("It must be a whole number, %(least)d or more.") % {"least": least})


def number(name: str, default: Default) -> float | Default:
    def parse(value: str) -> float:
        require(0 <= float(value) < math.inf)
        return float(value)

    return read(name, default, parse, _("It must be a number, 0 or more."))


def currency_code(value: str) -> str:
    code = value.strip().upper()
    require(is_currency(code))
    return code


def currency(name: str) -> str:
    return read(name, "", currency_code, like("EUR"))


def rates(name: str) -> dict[str, float]:
    def parse(value: str) -> dict[str, float]:
        pairs = (item.split("=") for item in value.split(",") if item.strip())
        found = {currency_code(code): float(rate) for code, rate in pairs}
        require(all(0 <= rate < math.inf for rate in found.values()))
        return found

    return read(name, {}, parse, like("GBP=0.85,JPY=160"))


def one_of(name: str, default: str, *others: str) -> str:
    choices = {choice: choice for choice in (default, *others)}
    refusal = _("It must be one of %(choices)s.") % {"choices": ", ".join(choices)}
    return read(name, default, lambda value: choices[value.strip().lower()], refusal)


def json_object(name: str) -> dict[str, Any]:
    def parse(value: str) -> dict[str, Any]:
        fields = json.loads(value)
        require(isinstance(fields, dict))
        json.dumps(fields, allow_nan=False, ensure_ascii=False).encode()  # Python reads more than it can send.
        return fields

    return read(name, {}, parse, _("It must be a JSON object."))


def headers(name: str) -> dict[str, str]:
    def parse(value: str) -> dict[str, str]:
        fields = json.loads(value)
        require(isinstance(fields, dict))
        for header, content in fields.items():
            require(re.fullmatch(r"[\w.-]+", header, re.ASCII))
            require(isinstance(content, str) and content.isascii() and content.isprintable())
        return fields

    return read(name, {}, parse, like('{"Header-Name": "value"}'))


def time_zone(name: str, default: str) -> str:
    return read(name, default, lambda value: ZoneInfo(value).key, like("Europe/London"))


def language(name: str, default: str) -> str:
    def parse(value: str) -> str:
        require(re.fullmatch("(en|zh)(-[a-z0-9]+)*", value.lower()))
        return supported_variant(value)

    return read(name, default, parse, _("It must be en or zh-hans."))


def log_level(name: str, default: int) -> int:
    return read(name, default, lambda value: logging.getLevelNamesMapping()[value.upper()], like("WARNING"))


def server_url(value: str, *schemes: str) -> str:
    """The host may be left out, for this machine."""
    parts = urlsplit(value)
    require(parts.scheme in schemes and "://" in value and parts.port != 0)  # Reading a bad port raises.
    return value


def web_url(name: str, default: str) -> str:
    def parse(value: str) -> str:
        require(urlsplit(value).hostname)
        return server_url(value, "http", "https")

    return read(name, default, parse, like("https://example.com"))


def private_url(name: str, default: str = "") -> str:
    """An address that secrets are sent to."""
    url = web_url(name, default).rstrip("/")
    read(
        name,
        "",
        lambda value: require(value.lower().startswith("https:") or is_loopback(value)),
        like("https://example.com"),
    )
    return url


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def redis_url(name: str) -> str:
    return read(name, "", lambda value: server_url(value, "redis", "rediss"), like("redis://host:6379/0"))


def email(name: str) -> dict[str, object]:
    def parse(value: str) -> dict[str, object]:
        scheme = urlsplit(value).scheme
        if "smtp" in Env.EMAIL_SCHEMES[scheme]:
            server_url(value, scheme)
        config = Env.email_url_config(value)
        return config | {"EMAIL_HOST": config["EMAIL_HOST"] or "localhost"}

    return read(name, parse("dummymail://"), parse, like("smtp+tls://user:password@host:587"))


def mailbox_url(name: str) -> str:
    def parse(value: str) -> str:
        parts = urlsplit(server_url(value, "imaps", "imap"))
        require(parts.hostname and parts.username and parts.password and not (parts.query or parts.fragment))
        require(re.fullmatch("[ -~]+", unquote(parts.netloc)))  # IMAP's login is one line of ASCII.
        require(parts.scheme == "imaps" or is_loopback(value))
        return value

    refusal = _("Percent-encode signs such as / and # in the password. Plain imap:// is for this machine only.")
    return read(name, "", parse, like("imaps://user:password@host/INBOX") + " " + refusal)


def database(name: str) -> dict[str, object] | None:
    def parse(value: str) -> dict[str, object]:
        require(POSTGRES_URL.match(value))
        return Env.db_url_config(value, engine="config.pooled_postgres")

    refusal = _("It must name a Postgres database, as in postgres://user:password@host:5432/name.")
    return read(name, None, parse, refusal)


def require_writable(name: str, folder: Path) -> None:
    """Makes the folder if it is missing."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        refusal = _("The folder %(folder)s cannot be written to (%(error)s).")
        raise ImproperlyConfigured(f"{name}: " + refusal % {"folder": folder, "error": error.strerror}) from None
