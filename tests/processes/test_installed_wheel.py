"""What a shop installs: the wheel and what it declares, with no checkout and nothing from the development set."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.samples import order, small_shop
from tests.stack import RemoteChat, Stack
from tests.standin import StandIn, Step

ROOT = Path(__file__).parents[2]


def lowest_bounds():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    return [each.replace(">=", "==") for each in declared]


@pytest.fixture(params=["pinned", "lowest"])
def program(tmp_path, request):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    pip = [tmp_path / "venv/bin/pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
    # As constraints, the pins choose versions but install nothing that the wheel does not ask for.
    versions = ["--constraint", ROOT / "requirements.txt"] if request.param == "pinned" else lowest_bounds()
    install = [*pip, "install", "--no-compile", *versions]
    subprocess.run([*install, *tmp_path.glob("*.whl")], check=True)
    return [tmp_path / "venv/bin/support-bot"]


def test_an_installed_copy_answers_a_customer(program, tmp_path):
    model, empty = StandIn(), tmp_path / "empty"
    empty.mkdir()
    model.will_call("get_order", order_number="N777")
    model.will(Step("It is paid."))

    with Stack(program=program, cwd=empty, ANTHROPIC_API_KEY="stand-in", ANTHROPIC_BASE_URL=model.url) as stack:
        stack.load(small_shop() | {"orders": [order(f"N{n}") for n in range(1000)]})
        stack.start_worker()
        stack.start_web()
        chat = RemoteChat(stack, "lin")
        chat.send("How is N777?")

        assert chat.settle() == ["It is paid."]
        assert "211.00" in model.results[0]["content"]
        # Templates, translations and static files are in the wheel too.
        assert "登录" in stack.call("GET", "/sign-in", headers={"Accept-Language": "zh-hans"})[1].decode()
        assert stack.call("GET", "/static/chat/main.js")[0] == 200
        # HTML is read in a process of its own, which must find the installed packages.
        (tmp_path / "returns.html").write_text("<h1>Returns</h1><p>Within <b>30 days</b>.")
        stack.manage("import_articles", tmp_path / "returns.html")
        assert b"<strong>30 days</strong>" in stack.call("GET", "/help/returns")[1]
    assert not model.flaws
