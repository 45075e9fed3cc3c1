"""Durations kept as counts. Unlike medians, those of many days add up to those of the whole period."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

SIGNIFICANT_DIGITS = 3

# How often each number of milliseconds occurred. The keys are text, as in JSON.
Histogram = dict[str, int]


def histogram_of(milliseconds: Iterable[int]) -> Histogram:
    return dict(Counter(str(round(each, SIGNIFICANT_DIGITS - len(str(each)))) for each in milliseconds))


def median_of(*histograms: Histogram) -> float | None:
    counts: Counter[str] = Counter()
    for histogram in histograms:
        counts.update(histogram)
    if not counts:
        return None
    values = sorted(counts, key=int)
    running = list(accumulate(counts[value] for value in values))
    middles = ((running[-1] - 1) // 2, running[-1] // 2)
    return sum(int(values[bisect_right(running, middle)]) for middle in middles) / 2
