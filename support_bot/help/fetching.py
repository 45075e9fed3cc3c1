"""Downloads a shop's pages and sitemaps, within limits and without leaving its site."""

import gzip
import io
import time
import zlib
from typing import NamedTuple
from urllib.robotparser import RobotFileParser

import httpx2
from bs4 import UnicodeDammit
from bs4.dammit import EncodingDetector
from defusedxml import DefusedXmlException, ElementTree
from django.utils.translation import gettext as _

from orders.common.database import release_connection
from orders.common.errors import Refused
from orders.common.text import storable
from support_bot.models.help import MAX_URL_LENGTH

MAX_BYTES = 10 * 2**20
MAX_REDIRECTS = 5
MAX_SECONDS = 20
HEADERS = {"user-agent": "support-bot (help article import)", "accept": "text/html, application/xml, */*;q=0.1"}


class Download(NamedTuple):
    url: httpx2.URL
    media_type: str
    charset: str | None
    content: bytes

    @property
    def is_sitemap(self) -> bool:
        return not self.is_page and any(name in self.content[:4096] for name in (b"<urlset", b"<sitemapindex"))

    @property
    def is_page(self) -> bool:
        return self.media_type in ("text/html", "application/xhtml+xml") and b"sitemaps.org/" not in self.content[:500]

    @property
    def text(self) -> str:
        # The search for a <meta> takes quadratic time, so it gets only the start.
        meta = EncodingDetector.find_declared_encoding(self.content[:8192], is_html=True, search_entire_document=True)
        in_header, in_page = [self.charset] if self.charset else [], [meta] if meta else []
        return storable(UnicodeDammit(self.content, in_header, user_encodings=in_page).unicode_markup or "")


def parse_url(text: str) -> httpx2.URL:
    try:
        url = httpx2.URL(text).copy_with(fragment=None)
        if url.scheme in ("http", "https") and url.host and not url.userinfo and len(str(url)) <= MAX_URL_LENGTH:
            return url
    except (httpx2.InvalidURL, UnicodeError):
        pass
    raise Refused(
        _("This must be an http or https address of at most %(count)d characters, with no password in it.")
        % {"count": MAX_URL_LENGTH}
    )


def site_of(url: httpx2.URL) -> tuple[str, int | None]:
    return url.host.removeprefix("www."), url.port


def on_the_same_site(text: str, origin: httpx2.URL) -> httpx2.URL:
    url = parse_url(text)
    if site_of(url) != site_of(origin):
        raise Refused(_("It leads to another site: %(url)s") % {"url": url})
    return url


def download(client: httpx2.Client, url: httpx2.URL) -> Download:
    release_connection()
    deadline = time.monotonic() + MAX_SECONDS
    try:
        for _hop in range(MAX_REDIRECTS + 1):
            with client.stream("GET", url, headers=HEADERS, timeout=seconds_until(deadline)) as response:
                if not response.next_request:
                    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
                    return Download(url, media_type, response.charset_encoding, content_of(response, deadline))
                url = on_the_same_site(str(response.next_request.url), url)
    except httpx2.TimeoutException:
        raise Refused(_("It took more than %(count)d seconds.") % {"count": MAX_SECONDS}) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError, OSError, EOFError, zlib.error) as error:
        raise Refused(_("It could not be downloaded: %(error)s") % {"error": error}) from None
    raise Refused(_("It redirects more than %(count)d times.") % {"count": MAX_REDIRECTS})


def seconds_until(deadline: float) -> float:
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise httpx2.TimeoutException("The deadline has passed.")
    return seconds


def content_of(response: httpx2.Response, deadline: float) -> bytes:
    if response.status_code != httpx2.codes.OK:
        raise Refused(_("The site answered with status %(status)d.") % {"status": response.status_code})
    content = bytearray()
    for chunk in response.iter_bytes():
        seconds_until(deadline)
        content += chunk
        check_size(content)
    if content.startswith(b"\x1f\x8b"):  # As sitemap.xml.gz is, whatever the headers say.
        content[:] = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        check_size(content)
    return bytes(content)


def check_size(content: bytearray) -> None:
    if len(content) > MAX_BYTES:
        raise Refused(_("It is larger than %(size)d MB.") % {"size": MAX_BYTES // 2**20})


def listed_in(sitemap: Download) -> tuple[list[str], list[str]]:
    """The pages that it lists, and the further sitemaps."""
    try:
        root = ElementTree.fromstring(sitemap.content.lstrip())
    except DefusedXmlException:
        raise Refused(_("The sitemap declares XML entities, which are not allowed.")) from None
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise Refused(_("The sitemap is not valid XML: %(error)s") % {"error": error}) from None
    pages, sitemaps = ([loc.text or "" for loc in root.iterfind(f"{{*}}{tag}/{{*}}loc")] for tag in ("url", "sitemap"))
    return [each.strip() for each in pages], [each.strip() for each in sitemaps]


def sitemaps_named_in(robots: Download) -> list[str]:
    rules = RobotFileParser()
    rules.parse(robots.content.decode(errors="replace").splitlines())
    return rules.site_maps() or []
