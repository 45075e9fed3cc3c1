"""Where a request comes from, for the limits that visitors share."""

import re
from ipaddress import IPv6Address, IPv6Network, ip_address

from django.conf import settings
from django.http import HttpRequest

WITH_PORT = re.compile(r"\[(.+)\](?::\d+)?|([\d.]+):\d+")


def client_address(request: HttpRequest) -> str:
    """Each of our proxies appends its caller to X-Forwarded-For. Anything further left is the client's own claim."""
    peer, hops = request.META.get("REMOTE_ADDR", ""), settings.SUPPORT_PROXY_HOPS
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    return (network_of(forwarded[-hops]) if 0 < hops <= len(forwarded) else "") or network_of(peer)


def network_of(text: str) -> str:
    """One IPv6 subscriber has a whole /64 to choose from. Empty if the text is no address."""
    match = WITH_PORT.fullmatch(text.strip())
    try:
        address = ip_address(match[1] or match[2] if match else text.strip())
    except ValueError:
        return ""
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
    return str(address)
