import json
import time

import pytest

from orders.models import Delivery
from support_bot.channels.wechat import safe_mode
from support_bot.ops.checks import check_settings
from tests.wechat import ROUTE, as_xml, encrypted, push, signed

OFFICIAL_EXAMPLE = (
    "+qdx1OKCy+5JPCBFWw70tm0fJGb2Jmeia4FCB7kao+/Q5c/ohsOzQHi8khUOb05JCpj0JB4RvQMkUyus8TPxLKJGQqcvZqzDpVzazhZv6JsXUnnR8X"
    "GT740XgXZUXQ7vJVnAG+tE8NUd4yFyjPy7GgiaviNrlCTj+l5kdfMuFUPpRSrfMZuMcp3Fn2Pede2IuQrKEYwKSqFIZoNqJ4M8EajAsjLY2km32IIj"
    "df8YL/P50F7mStwntrA2cPDrM1kb6mOcfBgRtWygb3VIYnSeOBrebufAlr7F9mFUPAJGj04="
)


def test_the_official_example_is_verified_and_decrypted(settings, monkeypatch):
    settings.WECHAT_TOKEN, settings.WECHAT_AES_KEY, settings.WECHAT_APP_ID = "AAAAA", "A" * 43, "wxba5fad812f8e6fb9"
    monkeypatch.setattr(safe_mode, "MAX_AGE_SECONDS", 10**10)
    safe_mode.check_signature(
        "f464b24fc39322e44b38aa78f5edd27bd1441696", {"timestamp": "1714036504", "nonce": "1514711492"}
    )
    query = {"timestamp": "1714112445", "nonce": "415670741", "encrypt_type": "aes"}
    query["msg_signature"] = "046e02f8204d34f8ba5fa3b1db94908f3df2e9b3"
    assert safe_mode.read_post(query, json.dumps({"Encrypt": OFFICIAL_EXAMPLE}).encode())["debug_str"] == "hello world"


def test_the_url_check_is_echoed_as_plain_text_only_when_signed(wechat, client):
    now = str(int(time.time()))
    query = {"timestamp": now, "nonce": "7", "echostr": "<b>123"}
    answer = client.get(ROUTE, query | {"signature": signed(now, "7")})
    assert (answer.content, answer["Content-Type"]) == (b"<b>123", "text/plain")
    assert client.get(ROUTE, query | {"signature": "签名"}).status_code == 401
    assert client.get(ROUTE).status_code == 401


def test_the_route_is_off_until_it_is_set_up(client):
    assert client.get(ROUTE).status_code == client.post(ROUTE).status_code == 404


def test_what_is_forged_stale_or_malformed_is_refused_with_its_cause(wechat, caplog):
    fields = wechat.message("open-1", Content="你好")
    sealed = encrypted(as_xml(fields))
    address, body = push(sealed)
    posts = [
        (401, "signature", push(sealed, msg_signature="0" * 40)),
        (401, "signature", (address, push(encrypted(as_xml(fields)))[1])),
        (401, "signature", (address, as_xml(fields))),
        (401, "safe mode", (push(sealed, encrypt_type="raw")[0], as_xml(fields))),
        (401, "timestamp", push(sealed, age=400)),
        (401, "timestamp", push(sealed, age=-400)),
        (401, "another AppID", push(encrypted(as_xml(fields), app_id="wxother"))),
        (400, "decrypted", push(sealed[:-8])),
        (400, "DTD", (address, "<!DOCTYPE xml>" + body)),
        (400, "DTD", push(encrypted("<!DOCTYPE xml>" + as_xml(fields)))),
        (400, "JSON", (address, '{"a":' * 20_000)),
        (400, "JSON", (address, "")),
        (400, "lacks", push(encrypted(as_xml(fields | {"FromUserName": ""})))),
        (400, "lacks", push(encrypted(as_xml(fields | {"MsgId": ""})))),
        (413, "256 KB", (address, body + " " * 256 * 1024)),
    ]
    for status, cause, post in posts:
        answer = wechat.post_raw(*post)
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), cause
        assert cause in caplog.text or status == 413
        caplog.clear()
    assert not Delivery.objects.exists()
    assert wechat.post_raw(address, body).content == b"success"


@pytest.mark.parametrize(("name", "value"), [("WECHAT_TOKEN", ""), ("WECHAT_APP_ID", ""), ("WECHAT_AES_KEY", "short")])
def test_a_missing_or_malformed_setting_is_named(wechat, settings, name, value):
    assert not check_settings()
    setattr(settings, name, value)
    assert [problem.obj for problem in check_settings()] == [name]
