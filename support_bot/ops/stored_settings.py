"""Lays the stored settings over `django.conf.settings`, so that reading one costs no query.

The server has the last word: a stored value counts only where the environment and the settings module are silent.
"""

import logging
import os
import threading
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from django.conf import settings
from django.utils import timezone
from django.utils.translation import trans_real

from orders.common.encryption import Undecryptable, decrypt
from orders.common.settings import SETTINGS, source_of, with_what_follows
from orders.common.settings.kinds import Malformed
from support_bot.models import StoredSetting

logger = logging.getLogger(__name__)
one_at_a_time = threading.Lock()
ADDRESSES = {"EMAIL_HOST", *(address for setting in SETTINGS.values() for address in setting.sent_to)}


def values_from(stored: Mapping[str, str]) -> dict[str, Any]:
    fixed = fixed_settings()
    texts = {name: text for name, text in stored.items() if name not in fixed}
    return {name: value for name, value in parse(texts).items() if name not in set_by_the_module()}


def parse(texts: Mapping[str, str]) -> dict[str, Any]:
    return with_what_follows(
        {
            name: setting.kind.parse(os.environ.get(name) or texts.get(name) or setting.default)
            for name, setting in SETTINGS.items()
        }
    )


@cache
def set_by_the_module() -> frozenset[str]:
    """What a shop's own settings module has changed. It is first asked before any stored value is laid over it."""
    return frozenset(name for name, value in parse({}).items() if getattr(settings, name) != value)


def fixed_settings() -> set[str]:
    fixed = {name for name in SETTINGS if os.environ.get(name)}
    fixed |= {source_of(name) for name in set_by_the_module()} | set(settings.FIXED_SETTINGS)
    # Or whoever may change an address could have the server's own secret sent to them.
    return fixed | {address for name in fixed & SETTINGS.keys() for address in SETTINGS[name].sent_to}


def stored_texts() -> dict[str, str]:
    return texts_in(StoredSetting.objects.filter(name__in=SETTINGS))


def unreadable_settings() -> list[str]:
    """Those that are stored, and that the server does not set in their place."""
    rows = StoredSetting.objects.filter(name__in=SETTINGS.keys() - fixed_settings())
    return sorted({row.name for row in rows} - texts_in(rows).keys())


def texts_in(rows: Iterable[StoredSetting]) -> dict[str, str]:
    texts = {}
    for row in rows:
        try:
            text = decrypt(row.secret) if row.secret else row.text
            SETTINGS[row.name].kind.parse(text)
        except (Undecryptable, Malformed):
            warn_once(row.name)
        else:
            texts[row.name] = text
    return texts


@cache
def warn_once(name: str) -> None:
    logger.warning("The stored %s cannot be read, and counts as unset. Has SECRET_KEY changed?", name)


def refresh_settings() -> None:
    with one_at_a_time:
        rows = list(StoredSetting.objects.filter(name__in=SETTINGS))
        values = values_from(texts_in(rows))
        typed = frozenset(row.name for row in rows if row.from_browser) - fixed_settings()
        settings.TYPED_IN_BROWSER |= typed  # An address is guarded before it is in use, and until it no longer is.
        changed = [name for name, value in values.items() if getattr(settings, name, None) != value]
        # Addresses go last, so that none is sent the secret of the one before it.
        for name in sorted(changed, key=ADDRESSES.__contains__):
            setattr(settings, name, values[name])
        settings.TYPED_IN_BROWSER = typed
        if changed:
            forget_zone_and_language()


def forget_zone_and_language() -> None:
    """Django keeps what it has made of these two."""
    timezone.get_default_timezone.cache_clear()  # type: ignore[attr-defined]
    trans_real._default = None  # type: ignore[attr-defined]
