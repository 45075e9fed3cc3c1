import os
import re
import subprocess

import pytest

from tests.stack import MANAGE

SHOW = """
from django.conf import settings as s
from django.test import Client
print(s.SUPPORT_SHOP_NAME, s.SUPPORT_DEMO, Client().get("/demo/sign-in", HTTP_HOST="localhost").status_code)
"""


@pytest.fixture
def run(tmp_path):
    def run(*arguments, files=None, **variables):
        for name, source in (files or {}).items():
            (tmp_path / name).write_text(source)
        environment = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "REDIS_URL")}
        environment |= {"PYTHONPATH": str(tmp_path), "SUPPORT_DATA_DIR": str(tmp_path)} | variables
        return subprocess.run([*MANAGE, *arguments], env=environment, capture_output=True, text=True)

    return run


def test_a_shops_settings_are_honoured_and_cannot_import_the_demos_sign_in(run):
    files = {"mine.py": "from config.demo_settings import *\nSUPPORT_SHOP_NAME = 'Mine'"}
    done = run("shell", "-v0", "-c", SHOW, files=files, DJANGO_SETTINGS_MODULE="mine")
    assert done.stdout == "Mine False 404\n", done.stderr


@pytest.mark.parametrize("variable", ["DJANGO_SETTINGS_MODULE", "SUPPORT_PLUGINS"])
def test_a_missing_module_stops_the_start_in_one_line(run, variable):
    done = run("check", **{variable: "not_there"})
    assert done.returncode == 1
    assert re.fullmatch(f"{variable}: not_there: .*\n", done.stderr)


def test_the_version_is_ours(run):
    assert run("--version").stdout.startswith("0.")


def test_a_trial_of_an_evaluation_has_the_shops_settings_and_plugins(run, tmp_path):
    files = {
        "mine.py": "from config.settings import *\n"
        "SUPPORT_PLUGINS, SUPPORT_PROVIDER, SUPPORT_MODEL = ['parrot'], 'parrot', 'Polly'",
        "parrot.py": "from support_bot.plugins import register_provider\n"
        "from support_bot.testing import ScriptedModel\n"
        "register_provider('parrot', lambda name, effort: ScriptedModel())",
        "cases.jsonl": '{"id": "one", "customer": "demo-lin", "messages": ["Hi"], "expected": {"says": ["Done."]}}',
    }
    done = run("evaluate", tmp_path / "cases.jsonl", "--jobs=1", files=files, DJANGO_SETTINGS_MODULE="mine")
    assert done.returncode == 0, done.stdout + done.stderr
