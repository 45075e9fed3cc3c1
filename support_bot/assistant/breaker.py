"""A circuit breaker for each model. It is in the database, so that all workers share it."""

from django.db.models import F, QuerySet
from django.db.models.functions import Now

from orders.common.text import storable
from support_bot.chat.runs import from_now
from support_bot.lib.redaction import redact_text
from support_bot.llm.protocol import Model
from support_bot.models import ModelHealth

THRESHOLD = 3
SECONDS_OPEN = 20


class Breaker:
    def __init__(self, model: Model) -> None:
        self.name = model.name
        self.health = self.row.first()

    @property
    def row(self) -> QuerySet[ModelHealth]:
        return ModelHealth.objects.filter(name=self.name)

    @property
    def is_open(self) -> bool:
        return bool(self.health and self.health.open_until)

    def allows_a_try(self) -> bool:
        """While it is open, one run in each period gets through, to find out whether the model is back."""
        return not self.is_open or bool(
            self.row.filter(open_until__lte=Now()).update(open_until=from_now(SECONDS_OPEN))
        )

    def succeeded(self) -> None:
        if self.health:
            self.row.delete()

    def failed(self, error: Exception, *, exhausted: bool) -> None:
        """Staff are shown any failure. Only used-up retries count, as only they have kept a customer waiting."""
        health = ModelHealth(name=self.name, error=redact_text(storable(str(error))))
        ModelHealth.objects.bulk_create(
            [health], update_conflicts=True, unique_fields=["name"], update_fields=["error"]
        )
        if exhausted:
            self.row.update(exhausted=F("exhausted") + 1)
            self.row.filter(exhausted__gte=THRESHOLD).update(open_until=from_now(SECONDS_OPEN))
