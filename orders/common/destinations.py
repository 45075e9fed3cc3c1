"""Keeps an address that was typed in the browser from reaching the server's own network.

`require_public` refuses one as it is saved. That is only advice, since a name can resolve differently later and a site
can redirect. `public_only` is the guard: it sees the address of each socket as it connects, whatever the protocol.
"""

import socket
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from orders.common.database import release_connection
from orders.common.errors import Refused

NAT64 = ip_network("64:ff9b::/96")

is_guarded = ContextVar("is_guarded", default=False)


def refusal() -> str:
    return _("This address leads into the server's own network. Use a public one, or ask whoever runs the server.")


def is_allowed(text: str) -> bool:
    address = unwrapped(ip_address(text))
    if any(address in network for network in settings.SUPPORT_PRIVATE_NETWORKS):
        return True
    is_site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or is_site_local)


def unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """Some IPv6 addresses only carry an IPv4 one."""
    if isinstance(address, IPv4Address):
        return address
    if address in NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def require_public(url: str) -> None:
    """It waits for the resolver, so call it outside any transaction."""
    release_connection()
    try:
        found = socket.getaddrinfo(urlsplit(url).hostname or "localhost", None, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        return  # It leads nowhere for now, and whoever connects will say so.
    if not all(is_allowed(str(address[0])) for *_kind, address in found):
        raise Refused(refusal())


@contextmanager
def public_only() -> Iterator[None]:
    """In this block, on this thread, a connection to a private address fails with an `OSError` before it is made.

    Redis is such an address too, so hold it around the request alone.
    """
    watch_sockets()
    token = is_guarded.set(True)
    try:
        yield
    finally:
        is_guarded.reset(token)


def guarding(setting: str) -> AbstractContextManager[None]:
    """For a connection to the address in that setting. One from the environment or `configure` may lead anywhere."""
    return public_only() if setting in settings.TYPED_IN_BROWSER else nullcontext()


@cache
def watch_sockets() -> None:
    # httpx, smtplib and IMAPClient have no public way to vet the address that they have resolved. Python has this one.
    sys.addaudithook(refuse_private_connection)


def refuse_private_connection(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "socket.connect" and is_guarded.get() and not is_allowed(arguments[1][0]):
        raise PermissionError(refusal())
