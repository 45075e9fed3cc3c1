"""How well and how fast basic mode recognises messages that played no part in writing its examples.

It prints totals only: whoever reads the misses has used the test set up.
"""

import json
import os
import statistics
import time
from pathlib import Path

import django
import psutil

NOT_REQUESTS = {"policy", "greeting", "thanks", "other"}


def share(name, marks):
    print(f"  {name}: {sum(marks) / len(marks):.1%} ({sum(marks)} of {len(marks)})")


def measure():
    process = psutil.Process()
    memory = process.memory_info().rss
    from support_bot.basic.recognition import GROUPS, recognise

    def milliseconds(text):
        started = time.process_time()
        recognise(text)
        return (time.process_time() - started) * 1000

    print(f"First message: {milliseconds('hello'):.0f} ms in English, {milliseconds('你好'):.0f} ms in Chinese")
    print(f"Memory: {(process.memory_info().rss - memory) / 1e6:.0f} MB")

    group = {label: labels for labels in GROUPS for label in labels}
    rows = [json.loads(line) for line in Path(__file__).with_name("utterances.jsonl").read_text().splitlines()]
    for language in sorted({row["language"] for row in rows}):
        results = [(row["intent"], recognise(row["text"])) for row in rows if row["language"] == language]
        requests = [(label, found) for label, found in results if label not in NOT_REQUESTS]
        others = [found for label, found in results if label in NOT_REQUESTS]
        print(language)
        share("requests understood", [found.intent in group[label] for label, found in requests])
        share(
            "requests unsure, with the right choice offered",
            [found.intent is None and bool({*found.likely} & {*group[label]}) for label, found in requests],
        )
        share("others left alone", [found.intent in {None, *NOT_REQUESTS} for found in others])
        share(
            "unwanted cancel proposal or handoff",
            [found.intent in {"cancel", "person"} - {label} for label, found in results],
        )

    texts = [row["text"] for row in rows]
    longest = max(milliseconds(" ".join(texts[start:])) for start in range(0, len(texts), 20))
    print(f"A message: {statistics.median(map(milliseconds, texts)):.2f} ms; very long ones at most {longest:.2f} ms")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    measure()
