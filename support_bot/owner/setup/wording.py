"""Makes what `doctor` finds fit for an owner's page."""

import os
import re
from collections.abc import Iterable

from django.conf import settings

from orders.common.findings import Finding
from orders.common.settings import SETTINGS
from orders.common.text import storable

SECRET_NAME = re.compile("(KEY|SECRET|TOKEN|PASSWORD)$")
URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+(?=@)")
SETTING_NAME = re.compile(rf"\b({'|'.join(SETTINGS)})\b", re.ASCII)
SHORTEST_SECRET = 4  # Masking a shorter one would garble ordinary words.
MASK = "•••"


def for_the_owner(findings: Iterable[Finding]) -> list[Finding]:
    return [Finding(finding.level, plainly(finding.text), plainly(finding.advice)) for finding in findings]


def plainly(text: str) -> str:
    """Each setting goes by its label in the forms."""
    return SETTING_NAME.sub(lambda name: f"“{SETTINGS[name[0]].label}”", without_secrets(text))


def without_secrets(text: str) -> str:
    """Another service's error can quote what it was sent."""
    named = [*os.environ.items(), *settings.DATABASES["default"].items()]
    named += [(name, getattr(settings, name)) for name in dir(settings) if SECRET_NAME.search(name)]
    secrets = {value for name, value in named if SECRET_NAME.search(name) and isinstance(value, str)}
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, MASK)
    return storable(URL_CREDENTIALS.sub(MASK, text))
