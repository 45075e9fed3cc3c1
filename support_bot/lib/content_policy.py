"""What a page may load. Whoever serves a picture learns the reader's IP address, so the shop lists those hosts."""

from collections.abc import Sequence

from django.conf import settings

LOOPBACK = ("localhost", "127.0.0.1")


def picture_origins() -> list[str]:
    hosts = settings.SUPPORT_IMAGE_HOSTS
    local = [host for host in hosts if host.partition(":")[0] in LOOPBACK]
    return [f"https://{host}" for host in hosts] + [f"http://{host}" for host in local]


def allowed_picture(url: str) -> str:
    """The address, or nothing. The slash ends the host for every parser, so `listed.com@other.com` is no match."""
    return url if any(url.lower().startswith(f"{origin}/") for origin in picture_origins()) else ""


def policy(framers: Sequence[str] = ()) -> str:
    pictures, ancestors = " ".join(["'self'", "blob:", *picture_origins()]), " ".join(framers) or "'none'"
    return (
        f"default-src 'none'; script-src 'self'; style-src 'self'; img-src {pictures}; connect-src 'self'; "
        f"frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors {ancestors}"
    )
