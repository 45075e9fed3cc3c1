"""The tables that plug-ins add to: tools, changes, carriers and so on."""

from typing import TypeVar

from django.core.exceptions import ImproperlyConfigured
from django.utils.translation import gettext as _

Entry = TypeVar("Entry")


def name_taken(name: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(_("The name %(name)s is already taken.") % {"name": name})


def is_built_in(entry: object) -> bool:
    """Whether a function, or an object's class, is the product's own and no plug-in's."""
    return getattr(entry, "__module__", "").partition(".")[0] in ("orders", "support_bot")


class Registry(dict[str, Entry]):
    def add(self, name: str, entry: Entry) -> Entry:
        """A second entry of one name is refused, as it would silently take the place of the first."""
        if name in self:
            raise name_taken(name)
        self[name] = entry
        return entry
