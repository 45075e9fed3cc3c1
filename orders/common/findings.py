from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

from django.utils.translation import gettext as _


@dataclass(frozen=True)
class Finding:
    """An error is a part that does not work. A warning is something that a live shop would miss."""

    level: Literal["ok", "warning", "error"]
    text: str
    advice: str = ""
    # Commands, paths and the environment. Only `doctor` shows it, as an owner in the browser can use none of them.
    in_shell: str = ""


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        address = ip_address(host)
        return address.is_loopback or address.is_unspecified
    return host.rstrip(".").split(".")[-1] == "localhost"


def local_webhooks(url: str) -> Finding | None:
    if not is_loopback(urlsplit(url).hostname or ""):
        return None
    text = _("The shop's webhooks go to %(url)s, which no other machine can reach.") % {"url": url}
    return Finding("warning", text, _("Set SUPPORT_PUBLIC_URL."), _("Then run the sync_shop command."))
