import json
import logging
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support_bot.lib.language import language_of
from support_bot.lib.logs import JSONFormatter, logging_about
from support_bot.lib.markdown import TAGS, render_markdown
from support_bot.lib.redaction import redact_text


@pytest.mark.parametrize("text", ["**注意：**请看", "请看**“这里”**吧", "**Note:** look"])
def test_bold_works_beside_chinese_punctuation(text):
    assert "<strong>" in render_markdown(text)


@given(
    st.lists(
        st.sampled_from(["<script>", "<img src=x>", "![a](http://x/a)", "[a](javascript:x)", "**", "`", "\n", "中"])
    )
)
def test_markdown_never_yields_active_markup(pieces):
    html = render_markdown("".join(pieces))
    assert set(re.findall(r"<(\w+)", html)) <= TAGS
    assert 'href="javascript' not in html


@pytest.mark.parametrize(
    "personal",
    [
        "a.b@example.com",
        "13800138000",
        "138 0013 8000",
        "+44 20 7946 0000",
        "(503) 555-0103",
        "示例路18号2幢301室",
        "9 New Road",
    ],
)
def test_logs_carry_ids_and_no_personal_details(personal):
    with logging_about(run=7):
        line = json.loads(JSONFormatter().format(logging.makeLogRecord({"msg": "to: %s.", "args": (personal,)})))
    assert (line["message"], line["run"]) == ("to: [redacted].", 7)


def test_order_and_tracking_numbers_are_not_redacted():
    text = "A2024 #W2378156 357962501027 4100000000000000105 1819.92 2026-03-01T10:00+08:00"
    assert redact_text(text) == text


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("帮我cancel掉A2024", "zh-hans"),
        ("Send it to 杭州市西湖区 please", "en"),
        ("A2024", "same"),
        ("ok", "same"),
        ("thanks", "en"),
    ],
)
def test_the_language_follows_the_message(text, language):
    assert language_of(text, otherwise="same") == language
