"""Stores settings, for admin and the `configure` command alike."""

import re
from collections.abc import Mapping
from uuid import UUID

from django.conf import UserSettingsHolder, settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from orders.common.database import lock_key
from orders.common.destinations import require_public
from orders.common.encryption import encrypt
from orders.common.errors import Refused
from orders.common.settings import SETTINGS
from orders.common.settings.kinds import Malformed, uses_oauth
from support_bot.mail_oauth.grants import end_grant
from support_bot.models import SettingChange, StoredSetting
from support_bot.ops.checks import problems_with
from support_bot.ops.stored_settings import (
    fixed_settings,
    refresh_settings,
    stored_texts,
    unreadable_settings,
    values_from,
)

LOCK = UUID("7d1f0c52-6a0e-4c0b-9a55-2f6f1f3b8e41")
MAX_LENGTH = 10_000
SHOPS = ("WOOCOMMERCE_URL", "SHOPIFY_SHOP")
MAIL_SERVERS = ("EMAIL_URL", "SUPPORT_MAILBOX_URL")
MASK = "••••••••"


class BadSettings(Refused):
    def __init__(self, problems: Mapping[str, str]) -> None:
        super().__init__("\n".join(f"{name}: {problem}" for name, problem in problems.items()))
        self.problems = problems


def configure(texts: Mapping[str, str], *, by: User | None = None) -> list[SettingChange]:
    """All or none. An empty text restores the default. `by` is whoever typed them in the browser."""
    require_valid(texts, from_browser=by is not None)
    return store_all(texts, by=by)


def store_all(texts: Mapping[str, str], *, by: User | None) -> list[SettingChange]:
    """For texts that have passed `require_valid`, which may wait for the resolver."""
    with transaction.atomic():
        lock_key(LOCK)
        before = stored_texts()
        after = changed(before, texts)
        # An unreadable row is not in `before`, and emptying it is still a change.
        old = dict.fromkeys(unreadable_settings(), MASK) | before
        StoredSetting.objects.filter(name__in=[name for name, text in after.items() if not text]).delete()
        changes = [
            store(name, old.get(name, ""), text, by) for name, text in after.items() if text != old.get(name, "")
        ]
        if by is None:  # The server's operator vouches for an address by giving it, even if it is stored already.
            StoredSetting.objects.filter(name__in=texts).update(from_browser=False)
        if texts.keys() & MAIL_SERVERS and not any(uses_oauth(after.get(name, "")) for name in MAIL_SERVERS):
            end_grant()
        transaction.on_commit(refresh_settings)
    return changes


def rehearse(texts: Mapping[str, str]) -> None:
    """Raises what `configure` would for texts from the browser, and stores nothing."""
    require_valid(texts, from_browser=True)
    changed(stored_texts(), texts)


def changed(before: Mapping[str, str], texts: Mapping[str, str]) -> dict[str, str]:
    after = {**before, **dict.fromkeys(stranded_secrets(before, texts), ""), **texts}
    require_consistent(before, after)
    return after


def require_valid(texts: Mapping[str, str], *, from_browser: bool) -> None:
    problems = {name: problem_with(name, text) for name, text in texts.items()}
    if from_browser:
        problems = {name: problem or problem_with_destination(name, texts[name]) for name, problem in problems.items()}
    if any(problems.values()):
        raise BadSettings({name: problem for name, problem in problems.items() if problem})


def problem_with(name: str, text: str) -> str:
    if name not in SETTINGS:
        return _("There is no such setting, or it can be set only in the environment.")
    if name in fixed_settings():
        return _("The server's environment sets this, so it cannot be changed here.")
    if len(text) > MAX_LENGTH:
        return _("It can be at most %(count)d characters long.") % {"count": MAX_LENGTH}
    setting = SETTINGS[name]
    if re.search("[\r\n]", text) and setting.kind.control not in ("lines", "json"):  # It may go in a header.
        return _("It must be a single line.")
    try:
        value = setting.kind.parse(text or setting.default)
    except Malformed as malformed:
        return malformed.reason(_)
    if isinstance(value, int | float) and value > setting.most:
        return _("It can be at most %(most)d.") % {"most": setting.most}
    return ""


def problem_with_destination(name: str, text: str) -> str:
    if not (text and SETTINGS[name].is_destination):
        return ""
    if name == "EMAIL_URL" and not text.lower().startswith("smtp"):  # The others write to the server's disk.
        return _("Mail can be sent only through an SMTP server.")
    try:
        require_public(text)
    except Refused as refusal:
        return str(refusal)
    return ""


def stranded_secrets(before: Mapping[str, str], texts: Mapping[str, str]) -> list[str]:
    """Those whose address is changing. One that cannot be read now is among them, as its key may come back."""
    old, new = values_from(before), values_from({**before, **texts})
    moved = {name for name, value in old.items() if new.get(name) != value}
    return [name for name, setting in SETTINGS.items() if moved.intersection(setting.sent_to)]


def require_consistent(before: Mapping[str, str], after: Mapping[str, str]) -> None:
    """A problem that was there already must not keep the owner from changing something else."""
    candidate = as_settings(after)
    old, new = problems_with(as_settings(before)), problems_with(candidate)
    problems = {
        name: problem for name, problem in new.items() if name not in old or before.get(name, "") != after.get(name, "")
    }
    if all(getattr(candidate, name) for name in SHOPS):
        one_only = _("Only one shop can be connected. Remove the other shop's address first.")
        problems |= {name: one_only for name in SHOPS if after.get(name) and not before.get(name)}
    if problems:
        raise BadSettings(problems)


def as_settings(texts: Mapping[str, str]) -> UserSettingsHolder:
    candidate = UserSettingsHolder(settings)
    for name, value in values_from(texts).items():
        setattr(candidate, name, value)
    return candidate


def store(name: str, old: str, new: str, by: User | None) -> SettingChange:
    if new:
        text, secret = ("", encrypt(new)) if SETTINGS[name].is_secret else (new, "")
        StoredSetting(name=name, text=text, secret=secret, from_browser=by is not None).save()
    return SettingChange.objects.create(name=name, old=shown(name, old), new=shown(name, new), by=by)


def shown(name: str, text: str) -> str:
    return MASK if text and SETTINGS[name].is_secret else text
