"""The real embedding model in a real worker. It installs the extra (gigabytes) and downloads the model."""

import shutil
import subprocess
import sys

import pytest

from tests.benchmarks.recall import MODEL
from tests.processes.test_installed_wheel import ROOT
from tests.samples import small_shop
from tests.services import wait_for
from tests.stack import RemoteChat, Stack
from tests.standin import StandIn, Step


@pytest.fixture
def program(tmp_path):
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    # pip itself takes minutes to unpack PyTorch.
    subprocess.run([venv / "bin/pip", "--quiet", "install", "uv"], check=True)
    wanted = ["-r", "pyproject.toml", "--extra", "embeddings", "--constraint", "requirements.txt"]
    subprocess.run([venv / "bin/uv", "--quiet", "pip", "install", "--python", venv, *wanted], check=True, cwd=ROOT)
    yield [venv / "bin/python", ROOT / "manage.py"]
    shutil.rmtree(venv)


def test_a_question_in_chinese_finds_an_english_article(program, tmp_path):
    (folder := tmp_path / "articles").mkdir()
    (folder / "cards.md").write_text("# Gift cards\n\nGift cards are valid for three years.")
    (folder / "returns.md").write_text("# Returns\n\nYou can return unused items within 30 days.")
    model = StandIn()
    for query in ("礼品卡会过期吗", "Who won the football last night?"):
        model.will_call("search_help", query=query)
        model.will(Step("That is all I found."))

    with Stack(program=program, ANTHROPIC_API_KEY="stand-in", ANTHROPIC_BASE_URL=model.url) as stack:
        stack.load(small_shop())
        stack.manage("import_articles", folder)
        stack.environment["SUPPORT_EMBEDDING_MODEL"] = MODEL
        stack.start_worker()
        stack.start_web()
        wait_for(lambda: stack.sql("SELECT count(vector) FROM support_bot_passage") == [(2,)], seconds=300)
        chat = RemoteChat(stack, "lin")
        chat.send("礼品卡会过期吗")
        chat.settle()
        assert "valid for three years" in model.results[-1]["content"]

        chat.send("Who won the football last night?")
        chat.settle()
        assert stack.sql("SELECT query FROM support_bot_gap") == [("Who won the football last night?",)]
