"""Runs the plug-in for a channel that docs/extend/plugins.md shows."""

import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from orders.models import Customer
from support_bot.channels.sending import collect_answers
from support_bot.ops import diagnosis
from support_bot.testing import installed
from tests.helpers import Staff, deliver_all, work
from tests.support_bot.owner.setting_up import probe, states

MANUAL = Path(__file__).parents[3] / "docs/extend/plugins.md"


@pytest.fixture
def gateway(shop, tmp_path, monkeypatch):
    section = MANUAL.read_text(encoding="utf-8").partition("## Adding a channel")[2]
    source = re.search(r"```python\n(.*?)```", section, re.S)[1]
    (tmp_path / "texting.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    sent = []
    gateway = SimpleNamespace(sent=sent, send=lambda **message: sent.append(message), ping=lambda: None)
    monkeypatch.setitem(sys.modules, "sms_gateway", gateway)
    with installed("texting"):
        yield gateway


def test_a_plug_ins_channel_is_answered(gateway):
    Customer.objects.filter(pk="lin").update(phone="+8613800138000")
    sys.modules["texting"].on_message("1", "+8613800138000", "Where is order A2024?")
    work()
    collect_answers()
    deliver_all()
    [message] = gateway.sent
    assert message["to"] == "+8613800138000"
    assert "YT7700123456" in message["text"]


def test_doctor_and_the_set_up_page_try_it(gateway):
    owner = Staff("olga", "Owner")
    assert "Text messages" in [finding.text for finding in diagnosis.diagnose() if finding.level == "ok"]
    gateway.ping = lambda: 1 / 0
    assert states(owner)["channels"] == "untested"
    probe(owner, "channels")
    assert states(owner)["channels"] == "failed"


def test_the_set_up_page_leaves_out_channels_that_nobody_uses(shop):
    assert "channels" not in states(Staff("olga", "Owner"))
