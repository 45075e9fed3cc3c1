"""A recorded change of a setting, in the words of its form."""

from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from orders.changes import CHANGES
from orders.common.settings import SECTIONS, kinds
from orders.common.settings.setting import Section, Setting
from support_bot.models import SettingChange


@dataclass(frozen=True)
class Described:
    record: SettingChange
    section: Section | None
    label: str
    old: str
    new: str


def described(change: SettingChange) -> Described:
    for section in SECTIONS.values():
        for setting in section.settings:
            if setting.name == change.name:
                old, new = in_words(setting, change.old), in_words(setting, change.new)
                return Described(change, section, str(setting.label), old, new)
    return Described(change, None, change.name, change.old, change.new)  # A later release has dropped it.


def in_words(setting: Setting, stored: str) -> str:
    text = stored or setting.default
    if not text:
        return _("Not set")
    if setting.kind is kinds.FLAG:
        return pgettext("a switch", "On") if kinds.FLAG.parse(text) else pgettext("a switch", "Off")
    if setting.kind is kinds.CHANGES:
        return ", ".join(str(CHANGES[name].label) if name in CHANGES else name for name in kinds.split(text))
    return str(setting.choices.get(text, text))
