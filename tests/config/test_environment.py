"""What every command does with its environment before it starts."""

import os
import runpy
import subprocess
import sys

import pytest
from django.core.exceptions import ImproperlyConfigured
from hypothesis import given
from hypothesis import strategies as st

from config import cli
from tests.stack import MANAGE

MALFORMED = [
    ("SUPPORT_CURRENCY", "euros"),
    ("SUPPORT_LIMIT_RATES", "JPY"),
    ("SUPPORT_LIMIT_RATES", "JPY=-1"),
    ("SUPPORT_LIMIT_RATES", "YEN=160"),
    ("EMAIL_URL", "smpt://shop:hunter2@mail.example.com"),
    ("EMAIL_URL", "smtp://shop:hunter2/x@mail.example.com"),
    ("EMAIL_URL", "smtp+tls://shop:hunter2@mail.example.com:99999"),
    ("EMAIL_URL", "mail.example.com"),
    ("SUPPORT_MAILBOX_URL", "imap://shop:hunter2@mail.example.com/INBOX"),
    ("SUPPORT_MAILBOX_URL", "imaps://shop:hunter2#x@mail.example.com"),
    ("SUPPORT_MAILBOX_URL", "imaps://shop:hunter2%0A@mail.example.com"),
    ("SUPPORT_MAILBOX_URL", "imaps://mail.example.com"),
    ("DATABASE_URL", "postgres://shop:hunter2@db:port/shop"),
    ("DATABASE_URL", "mysql://shop:hunter2@db/shop"),
    ("REDIS_URL", "redis://:hunter2@cache:port"),
    ("REDIS_URL", "cache:6379"),
    ("REDIS_URL", "redis:6379"),
    ("SUPPORT_PUBLIC_URL", "https://"),
    ("SUPPORT_PUBLIC_URL", "http://[::1"),
    ("SUPPORT_RETURN_DAYS", "thirty"),
    ("SUPPORT_WEB_THREADS", "0"),
    ("SUPPORT_SPEND_PER_DAY", "1,000"),
    ("SUPPORT_LEASE_SECONDS", "nan"),
    ("SUPPORT_MODEL_TIMEOUT", "2m"),
    ("SUPPORT_HTTPS", "ture"),
    ("SUPPORT_MAIL_REPLIES", "auto"),
    ("SUPPORT_TIME_ZONE", "Asia/Beijing"),
    ("SUPPORT_TIME_ZONE", "Asia"),
    ("SUPPORT_LANGUAGE", "chinese"),
    ("SUPPORT_LOG_LEVEL", "loud"),
    ("SUPPORT_SHOP_NAME", "Caf\udce9"),
    ("ALLOWED_HOSTS", "caf\udce9.example.com"),
    ("SUPPORT_PRICES", "{"),
    ("SUPPORT_MODEL_FIELDS", "[]"),
    ("SUPPORT_MODEL_FIELDS", '{"temperature": NaN}'),
    ("SUPPORT_MODEL_HEADERS", '"hunter2"'),
    ("SUPPORT_MODEL_HEADERS", '{"X-Key": 2}'),
    ("SUPPORT_MODEL_HEADERS", '{"X-Key": "hunter2\\n"}'),
]


def settings_with(name, value):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(name, value)
        return runpy.run_path(cli.__file__.replace("cli.py", "settings.py"))


@pytest.mark.parametrize(("name", "value"), MALFORMED, ids=ascii)
def test_a_malformed_setting_is_refused_by_name_and_not_shown(name, value):
    with pytest.raises(ImproperlyConfigured, match=f"^{name}: ") as refusal:
        settings_with(name, value)
    assert "hunter2" not in str(refusal.value)


@given(st.sampled_from(MALFORMED), st.integers(0, 40), st.text(":/@[]{}?#%.,-=\"' 1eé", max_size=6))
def test_any_value_is_read_or_refused_by_name(sample, position, noise):
    name, value = sample
    try:
        settings_with(name, value[:position] + noise)
    except ImproperlyConfigured as refusal:
        assert str(refusal).startswith(name)


@pytest.mark.parametrize(
    ("name", "value", "meaning"),
    [
        ("SUPPORT_SHOP_NAME", "$5 商店", "$5 商店"),
        ("SUPPORT_SPEND_PER_DAY", "1e3", 1000),
        ("SUPPORT_RETURN_DAYS", "", 30),
        ("SUPPORT_CURRENCY", " eur", "EUR"),
        ("SUPPORT_LIMIT_RATES", "gbp = 0.85, JPY=160,", {"GBP": 0.85, "JPY": 160}),
        ("REDIS_URL", "redis://:secret@:6379/0", "redis://:secret@:6379/0"),
        ("REDIS_URL", "redis://", "redis://"),
        ("DEBUG", "release", False),
        ("DEBUG", "True", True),
        ("ALLOWED_HOSTS", "a.example, b.example,", ["a.example", "b.example"]),
        ("SUPPORT_MODEL_HEADERS", '{"X-Workspace": "a b"}', {"X-Workspace": "a b"}),
    ],
)
def test_a_good_setting_means_what_it_says(name, value, meaning):
    assert settings_with(name, value)[name] == meaning


@pytest.mark.parametrize(
    ("value", "code"), [("zh-cn", "zh-hans"), ("zh", "zh-hans"), ("zh-Hans-CN", "zh-hans"), ("en-GB", "en-gb")]
)
def test_a_language_may_be_spelt_in_any_way_that_django_resolves(value, code):
    assert settings_with("SUPPORT_LANGUAGE", value)["LANGUAGE_CODE"] == code


def test_a_mail_server_with_no_host_is_on_this_machine():
    assert settings_with("EMAIL_URL", "smtp://:25")["EMAIL_HOST"] == "localhost"


@pytest.mark.parametrize("scheme", ["postgres", "postgresql+psycopg", "postgis", "timescale"])
def test_every_name_for_postgres_gets_the_plain_back_end(scheme):
    database = settings_with("DATABASE_URL", f"{scheme}://shop@db/orders")["DATABASES"]["default"]
    assert (database["ENGINE"], database["HOST"], database["NAME"]) == ("config.pooled_postgres", "db", "orders")


@pytest.mark.parametrize("command", ["doctor", "serve", "demo", "evaluate", "migrate"])
def test_a_command_refuses_in_one_line(command):
    environment = os.environ | {"EMAIL_URL": "smtp://shop:hunter2/x@mail.example.com"}
    result = subprocess.run([*MANAGE, command], env=environment, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == "EMAIL_URL: It must look like smtp+tls://user:password@host:587.\n"


def test_on_macos_a_server_starts_again_once_with_fork_safe_variables(tmp_path):
    script = tmp_path / "mac.py"
    script.write_text("""
import os, sys
from config import cli
print("started", flush=True)
sys.platform = "darwin"
cli.import_module = lambda name: sys.exit(" ".join([*sys.argv[1:], *map(os.environ.get, cli.FORK_SAFE_ON_MACOS)]))
cli.main()
""")
    environment = {"PYTHONPATH": os.pathsep.join(sys.path), "PGGSSENCMODE": "require"}
    result = subprocess.run([sys.executable, script, "serve"], env=environment, capture_output=True, timeout=60)
    assert (result.stdout, result.stderr) == (b"started\n" * 2, b"serve YES require localhost,127.0.0.1\n")


@pytest.mark.parametrize(("also", "provider"), [("OPENAI_API_KEY", "openai"), ("ANTHROPIC_API_KEY", "anthropic")])
def test_openais_key_and_a_models_name_choose_its_service(monkeypatch, also, provider):
    monkeypatch.setenv("SUPPORT_MODEL", "any")
    monkeypatch.setenv("OPENAI_API_KEY", "a-key")
    assert settings_with(also, "a-key")["SUPPORT_PROVIDER"] == provider


def test_a_command_prints_utf_8_whatever_the_systems_encoding():
    script = "from config import cli; cli.execute_from_command_line = lambda: print(chr(0x6797)); cli.main()"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONIOENCODING": "cp1252"}
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, timeout=60)
    assert result.stdout == "林\n".encode()
