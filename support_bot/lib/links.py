"""Finds bare web addresses in what the assistant and staff write."""

import re
from copy import copy

from linkify_it.main import LinkifyIt, Match

# Chinese has no spaces, so a character or mark of its own ends an address as a space would.
CHINESE = re.compile("[\u2014\u2018-\u201d\u2026\u3000-\u303f\u3400-\u9fff\uff00-\uffef]")
MAY_HOLD_ONE = re.compile(r"[a-z0-9]\.[a-z]{2}|://", re.IGNORECASE)
# For an address with no scheme. With every country's ending, "Done.It" and "notes.md" would be links.
ENDINGS = ["com", "net", "org", "shop", "store", "cn", "hk", "tw", "sg", "jp", "uk", "de", "fr", "eu", "ca", "au"]

linkify = LinkifyIt().tlds(ENDINGS).add("ftp:", None).add("//", None)


class AddressFinder:
    """What markdown-it asks of linkify-it. That keeps a search's state in itself, so each search gets a copy."""

    def test(self, text: str) -> bool:
        return bool(self.match(text))

    def pretest(self, text: str) -> bool:
        return bool(MAY_HOLD_ONE.search(text))

    def match(self, text: str) -> list[Match]:
        return (self.pretest(text) and copy(linkify).match(CHINESE.sub(" ", text))) or []
