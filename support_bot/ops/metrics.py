"""Prometheus metrics. They are read from the database, so any web process gives the same figures for all workers."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any

from django.db.models import Count, Min, Q, Sum
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from support_bot.chat.runs import unfinished_runs
from support_bot.desk.figures import TOKENS
from support_bot.models import Conversation, Mode, ModelCall, ModelHealth, Run, ToolCall

WINDOW = timedelta(minutes=5)


def gauge(name: str, meaning: str, samples: Iterable[tuple[Any, ...]], *labels: str) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"support_{name}", meaning, labels=labels)
    for *values, number in samples:
        family.add_metric(values, number)
    return family


class Metrics(Collector):
    def __init__(self, model_names: Iterable[str]) -> None:
        self.model_names = model_names

    def collect(self) -> Iterator[GaugeMetricFamily]:
        now = timezone.now()
        runs = unfinished_runs().aggregate(count=Count("pk"), oldest=Min("created_at"))
        yield gauge("runs_waiting", "Answers owed.", [(runs["count"],)])
        yield gauge(
            "oldest_run_age_seconds", "The age of the oldest.", [((now - (runs["oldest"] or now)).total_seconds(),)]
        )
        waiting = Conversation.objects.filter(mode=Mode.STAFF, assignee=None).count()
        yield gauge("customers_waiting", "Customers waiting for a person.", [(waiting,)])

        recent = Q(created_at__gte=now - WINDOW)
        times = Run.objects.filter(recent).values_list("first_words_ms", flat=True)
        waits = sorted(ms for ms in times if ms is not None)
        percentiles = [(str(p), waits[p * len(waits) // 100] / 1000) for p in (50, 95) if waits]
        yield gauge("first_words_seconds", "Time to first words, over 5 minutes.", percentiles, "percentile")

        models = ModelCall.objects.filter(recent).values_list("model")
        tools = ToolCall.objects.filter(recent).exclude(version=None).values_list("tool")
        for name, calls, failed in (("model", models, ~Q(error="")), ("tool", tools, Q(is_error=True))):
            yield gauge(f"{name}_calls", "Calls, over 5 minutes.", calls.annotate(Count("pk")), name)
            yield gauge(
                f"{name}_errors", "Failed calls, over 5 minutes.", calls.annotate(n=Count("pk", filter=failed)), name
            )
        tokens = [
            (model, kind.removesuffix("_tokens"), n) for kind in TOKENS for model, n in models.annotate(Sum(kind))
        ]
        yield gauge("tokens", "Tokens, over 5 minutes.", tokens, "model", "kind")

        tripped = set(ModelHealth.objects.exclude(open_until=None).values_list("name", flat=True))
        yield gauge(
            "breaker_open",
            "1 while a model is being skipped.",
            [(n, int(n in tripped)) for n in self.model_names],
            "model",
        )
