"""How often help search finds the right article, with and without the embedding model. It needs the extra."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

import psutil

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
KINDS = ("same", "paraphrase", "other")
TUNING, HELD_OUT = slice(0, None, 2), slice(1, None, 2)


def report(label, half):
    from support_bot.help.index import search

    times, cells = [], []

    def titles(question):
        started = time.perf_counter()
        found = search(question)
        times.append(1000 * (time.perf_counter() - started))
        return [passage.article.title for passage in found]

    for kind in KINDS:
        asked = [(each["title"], titles(question)) for each in DATA["articles"][half] for question in each[kind]]
        first, three = (sum(title in found[:n] for title, found in asked) for n in (1, 3))
        wrong = sum(bool(found) and title not in found for title, found in asked)
        cells.append(f"{kind} @1 {first} @3 {three} only wrong {wrong} of {len(asked)}")
    answered = [bool(titles(question)) for question in DATA["unanswerable"][half]]
    cells += [f"false answers {sum(answered)} of {len(answered)}", f"median {statistics.median(times):.0f} ms"]
    print(f"{label}: {' | '.join(cells)} | {psutil.Process().memory_info().rss / 1e6:.0f} MB", flush=True)


def measure():
    from django.core.management import call_command
    from django.test import override_settings

    from support_bot.help.embeddings import embed_passages
    from support_bot.help.index import save_article
    from support_bot.models import Article

    call_command("migrate", verbosity=0)
    for n, article in enumerate(DATA["articles"]):
        save_article(Article(slug=f"a{n}", title=article["title"], body=article["body"]))
    with override_settings(SUPPORT_EMBEDDING_MODEL=""):
        report("Held out, words alone", HELD_OUT)
    started = time.perf_counter()
    embed_passages()
    print(f"Loading the model and embedding the articles: {time.perf_counter() - started:.0f} s")
    for floor in range(25, 60, 5):
        with override_settings(SUPPORT_EMBEDDING_FLOOR=floor / 100):
            report(f"Tuning, floor {floor / 100:.2f}", TUNING)
    report("Held out, with the model", HELD_OUT)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        private = {"SUPPORT_DATA_DIR": folder, "DATABASE_URL": "", "REDIS_URL": ""}
        command = [sys.executable, "manage.py", "shell", "-v0", "-c", f"from {__spec__.name} import measure; measure()"]
        sys.exit(subprocess.run(command, env={"SUPPORT_EMBEDDING_MODEL": MODEL} | os.environ | private).returncode)
