import json
import logging

import pytest

from support_bot.lib.logs import JSONFormatter, logging_about, redact_text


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
