"""`doctor`'s checks as the steps of a checklist. Those that are slow or cost money run on request, in a worker."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from orders.common.database import release_connection
from orders.common.findings import Finding
from orders.common.text import storable
from orders.shops import configured_shops
from support_bot.llm import has_model
from support_bot.mail import can_mail
from support_bot.models import SetupTest
from support_bot.ops import diagnosis

Check = Callable[[], Iterable[Finding]]

BETWEEN_TESTS = timedelta(seconds=30)
GIVEN_UP_AFTER = timedelta(minutes=5)
SECRET_NAME = re.compile("(KEY|SECRET|TOKEN|PASSWORD)$")
URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+(?=@)")
SHORTEST_SECRET = 4  # Masking a shorter one would garble ordinary words.
MASK = "•••"


@dataclass(frozen=True)
class Step:
    title: Promise | str
    purpose: Promise | str
    manual: str
    check: Check = tuple
    # A probe waits for another service, unless `is_slow` says that none is configured.
    probe: Check = tuple
    is_slow: Callable[[], object] = bool
    # Left off the list while there is nothing to probe.
    is_optional: bool = False
    # What must be done elsewhere, which no check can see.
    reminder: Callable[[], str] = str


def remind_of_wechats_console() -> str:
    if not settings.WECHAT_APP_ID:
        return ""
    url = settings.SUPPORT_PUBLIC_URL + reverse("wechat")
    return _("In WeChat's console, choose safe mode (安全模式) and enter this URL: %(url)s") % {"url": url}


STEPS = {
    "services": Step(
        _("Run the services"),
        _("The database keeps everything, and a worker writes the replies."),
        "docs/run/go-live.md",
        diagnosis.try_infrastructure,
    ),
    "shop": Step(
        _("Bring in your orders"),
        _("Connect your shop or import its orders, so that customers can ask about them."),
        "docs/run/connectors.md",
        diagnosis.review_orders,
        diagnosis.try_shop,
        configured_shops,
    ),
    "model": Step(
        _("Switch on a model"),
        _("Basic mode knows common requests. A model understands far more."),
        "docs/run/models.md",
        probe=diagnosis.try_models,
        is_slow=has_model,
    ),
    "help": Step(
        _("Add help articles"),
        _("The assistant answers questions about your policies from these alone."),
        "docs/run/help.md",
        diagnosis.review_articles,
        diagnosis.try_embedding_model,
        lambda: settings.SUPPORT_EMBEDDING_MODEL,
    ),
    "mail": Step(
        _("Set up e-mail"),
        _("It carries sign-in codes, and tells staff that someone is waiting."),
        "docs/reference/settings.md",
        probe=lambda: [diagnosis.try_mail()],
        is_slow=can_mail,
    ),
    "channels": Step(
        _("Connect your channels"),
        _("What customers write by e-mail or WeChat arrives in the same inbox."),
        "docs/run/channels.md",
        probe=diagnosis.try_channels,
        is_slow=diagnosis.channels_in_use,
        is_optional=True,
        reminder=remind_of_wechats_console,
    ),
    "settings": Step(
        _("Make it your shop's"),
        _("Give it your name and address, and a way to report changes to your systems."),
        "docs/reference/settings.md",
        diagnosis.review_settings,
    ),
    "team": Step(
        _("Have someone to answer"),
        _("Customers can always ask for a person."),
        "docs/desk/team.md",
        diagnosis.review_staff,
    ),
}


@dataclass(frozen=True)
class Progress:
    name: str
    step: Step
    findings: list[Finding]
    is_untested: bool

    @property
    def problems(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.level != "ok"]

    @property
    def state(self) -> str:
        if self.problems:
            return "error" if any(finding.level == "error" for finding in self.problems) else "warning"
        return "untested" if self.is_untested else "ok"


def checklist(test: SetupTest) -> list[Progress]:
    steps = []
    for name, step in STEPS.items():
        is_slow = bool(step.is_slow())
        if step.is_optional and not is_slow:
            continue
        probed = [Finding(**row) for row in test.findings.get(name, [])] if is_slow else without_secrets(step.probe())
        steps.append(
            Progress(name, step, without_secrets(step.check()) + probed, is_slow and name not in test.findings)
        )
    return steps


def is_running(test: SetupTest) -> bool:
    return bool(test.asked_at and not test.finished_at and timezone.now() - test.asked_at < GIVEN_UP_AFTER)


def claim_test() -> bool:
    """One test at a time, however many supervisors press the button."""
    now = timezone.now()
    is_free = Q(asked_at=None) | Q(finished_at__lt=now - BETWEEN_TESTS) | Q(asked_at__lt=now - GIVEN_UP_AFTER)
    return bool(SetupTest.objects.filter(is_free).update(asked_at=now, finished_at=None, findings={}))


def run_test() -> None:
    findings = {}
    for name, step in STEPS.items():
        if step.is_slow():
            release_connection()
            findings[name] = [asdict(finding) for finding in without_secrets(step.probe())]
            SetupTest.objects.update(findings=findings)
    SetupTest.objects.update(finished_at=timezone.now())


def without_secrets(findings: Iterable[Finding]) -> list[Finding]:
    """Another service's error can quote what it was sent."""
    named = [*os.environ.items(), *settings.DATABASES["default"].items()]
    named += [(name, getattr(settings, name)) for name in dir(settings) if SECRET_NAME.search(name)]
    secrets = {value for name, value in named if SECRET_NAME.search(name) and isinstance(value, str)}

    def masked(text: str) -> str:
        for secret in sorted(secrets, key=len, reverse=True):
            if len(secret) >= SHORTEST_SECRET:
                text = text.replace(secret, MASK)
        return storable(URL_CREDENTIALS.sub(MASK, text))

    return [Finding(finding.level, masked(finding.text), masked(finding.advice)) for finding in findings]
