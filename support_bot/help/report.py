from collections import Counter
from dataclasses import dataclass, field

from django.utils.translation import gettext as _


@dataclass
class Report:
    """What an import of articles did."""

    counts: Counter[str] = field(default_factory=Counter)
    kept_edits: list[str] = field(default_factory=list)
    # Each line of these two names a file or a page, and says why.
    skipped: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def summary(self) -> str:
        return _("Articles: %(new)d new, %(changed)d changed, %(unchanged)d unchanged.") % self.counts
