"""Runs trials side by side, each process on a database of its own, and adds up the result."""

import math
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from dataclasses import asdict
from pathlib import Path
from statistics import mean
from typing import NotRequired, TypedDict, cast

from django.conf import settings
from django.db import connection, transaction

from orders.common.errors import Refused
from orders.files.loading import read_files
from orders.files.sheets.exports import Defaults
from orders.store.importer import import_shop
from support_bot.demo.seed import seed_demo
from support_bot.evaluation.budget import SPAWN, SharedBudget
from support_bot.evaluation.case import Case
from support_bot.evaluation.stored_trial import Outcome, TranscriptLine, set_up
from support_bot.help.loading import import_articles


class TrialResult(TypedDict):
    """An `Outcome` as result.json holds it."""

    case: str
    failures: list[str]
    cost: float
    seconds: float
    rounds: int
    transcript: list[TranscriptLine]
    finished: bool


class CaseResult(TypedDict):
    pass_rate: float
    trials: list[TrialResult]


class Comparison(TypedDict):
    shared: int  # How many cases are in both results.
    better: list[str]
    worse: list[str]


class Scores(TypedDict):
    repeat: int
    complete: bool
    pass_hat: dict[str, float]  # By the number of tries.
    cost: float
    seconds_per_trial: float
    rounds_per_trial: float
    cases: dict[str, CaseResult]


class Result(Scores):
    """What `result.json` holds."""

    model: str | None
    priced: bool
    comparison: NotRequired[Comparison]


def prepare_shop(files: list[Path], articles: list[Path]) -> str:
    """Returns the database file that every trial starts from."""
    if files:
        import_shop(*read_files(files, Defaults()))
    else:
        seed_demo()
    if articles:
        import_articles(articles)
    connection.close()
    return str(settings.DATABASES["default"]["NAME"])


def check_cases(cases: list[Case]) -> None:
    """A mistake in the last case must show before anything is spent on the first."""
    for case in cases:
        with transaction.atomic():
            try:
                set_up(case)
            except Refused as refusal:
                raise Refused(f"{case.id}: {refusal}") from None
            transaction.set_rollback(True)


def run_trials(trials: list[Case], play: Callable[[Case], Outcome], *, cap: float, jobs: int) -> Iterator[Outcome]:
    waiting, budget = trials[::-1], SharedBudget(cap)
    running: set[Future[Outcome]] = set()
    signal.signal(signal.SIGINT, lambda number, frame: budget.end())
    with ProcessPoolExecutor(jobs, SPAWN, initializer=budget.start_process) as pool:
        while running or (waiting and not budget.is_spent):
            while waiting and not budget.is_spent and len(running) < jobs:
                running.add(pool.submit(play, waiting.pop()))
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)


def pass_hat(passes: list[int], *, repeat: int, k: int) -> float:
    """The chance that k tries of a case all pass, averaged over the cases."""
    return mean(math.comb(count, k) / math.comb(repeat, k) for count in passes)


def add_up(cases: list[Case], outcomes: list[Outcome], *, repeat: int) -> Scores:
    """A trial that never ran counts as failed."""
    trials: dict[str, list[Outcome]] = {case.id: [] for case in cases}
    for outcome in outcomes:
        trials[outcome.case].append(outcome)
    passes = {case: sum(not outcome.failures for outcome in tried) for case, tried in trials.items()}
    return {
        "repeat": repeat,
        "complete": sum(outcome.finished for outcome in outcomes) == len(cases) * repeat,
        "pass_hat": {str(k): pass_hat(list(passes.values()), repeat=repeat, k=k) for k in range(1, repeat + 1)},
        "cost": sum(outcome.cost for outcome in outcomes),
        "seconds_per_trial": mean([outcome.seconds for outcome in outcomes] or [0]),
        "rounds_per_trial": mean([outcome.rounds for outcome in outcomes] or [0]),
        "cases": {
            case: {
                "pass_rate": passes[case] / repeat,
                "trials": [cast(TrialResult, asdict(each)) for each in trials[case]],
            }
            for case in trials
        },
    }


def compare(now: dict[str, float], earlier: dict[str, float]) -> Comparison:
    shared = [case for case in now if case in earlier]
    return {
        "shared": len(shared),
        "better": [case for case in shared if now[case] > earlier[case]],
        "worse": [case for case in shared if now[case] < earlier[case]],
    }
