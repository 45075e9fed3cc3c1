"""Calls to WeChat's API."""

import json
from contextlib import suppress
from functools import cache as remember
from typing import Any

import httpx2
from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from redis import RedisError

from orders.common.cache import shared_cache
from orders.common.database import release_connection
from orders.outbox import NotDelivered

TIMEOUT_SECONDS = 7
RENEW_EARLY_SECONDS = 300
STALE_TOKEN = {40001, 40014, 42001}
# Busy, past a quota, or a setting that the shop can put right meanwhile.
WORTH_RETRYING = {-1, 45009, 45011, 40013, 40125, 40164, *STALE_TOKEN}
MEANINGS = {
    -1: gettext_lazy("WeChat is busy."),
    40003: gettext_lazy("WeChat does not know this user."),
    40013: gettext_lazy("WeChat does not accept the AppID."),
    40125: gettext_lazy("WeChat does not accept the AppSecret."),
    40164: gettext_lazy("This server's IP address is not on the account's allow-list (IP白名单)."),
    45002: gettext_lazy("The message is too long for WeChat."),
    45015: gettext_lazy("The customer has not written for 48 hours, or no longer follows the account."),
    45047: gettext_lazy("WeChat allows no more messages until the customer writes again."),
    48001: gettext_lazy("The account may not send customer-service messages. It must be verified (微信认证)."),
}


class WeChatError(NotDelivered):
    def __init__(self, code: int, detail: str) -> None:
        meaning = MEANINGS.get(code) or _("WeChat refused the request.")
        super().__init__(f"{meaning} ({code}: {detail})", final=code not in WORTH_RETRYING)
        self.code = code


def send(openid: str, message: dict[str, object]) -> None:
    # WeChat would show a \u escape as it stands.
    body = json.dumps({"touser": openid} | message, ensure_ascii=False).encode()
    answer = call("POST", "message/custom/send", {}, content=body, headers={"Content-Type": "application/json"})
    field_of(answer, "errcode")  # A proxy's error page can come with a 200 too.


def upload_image(name: str, content: bytes) -> str:
    return str(field_of(call("POST", "media/upload", {"type": "image"}, files={"media": (name, content)}), "media_id"))


def download(media_id: str) -> bytes:
    return call("GET", "media/get", {"media_id": media_id}).content


def call(method: str, path: str, query: dict[str, str], **body: Any) -> httpx2.Response:
    try:
        return request(method, path, query | {"access_token": known_token() or fetch_token()}, **body)
    except WeChatError as error:
        if error.code not in STALE_TOKEN:
            raise
    return request(method, path, query | {"access_token": fetch_token()}, **body)


def token_key() -> str:
    return f"wechat-token:{settings.WECHAT_APP_ID}"


def known_token() -> str | None:
    with suppress(RedisError):
        return shared_cache().get(token_key())
    return None


def fetch_token() -> str:
    """Asking for the stable token revokes none that another worker, or the shop's own system, is using."""
    login = {"grant_type": "client_credential", "appid": settings.WECHAT_APP_ID, "secret": settings.WECHAT_APP_SECRET}
    answer = request("POST", "stable_token", {}, json=login)
    token, seconds = str(field_of(answer, "access_token")), int(field_of(answer, "expires_in"))
    with suppress(RedisError):
        shared_cache().set(token_key(), token, seconds - RENEW_EARLY_SECONDS)
    return token


@remember
def shared_client() -> httpx2.Client:
    return httpx2.Client(timeout=TIMEOUT_SECONDS)


def request(method: str, path: str, query: dict[str, str], **body: Any) -> httpx2.Response:
    """The token travels in the address, so an error never quotes that."""
    if not settings.WECHAT_APP_ID:
        raise NotDelivered(_("WeChat is not set up."), final=True)
    release_connection()
    try:
        answer = shared_client().request(method, f"{settings.WECHAT_URL}/cgi-bin/{path}", params=query, **body)
    except httpx2.HTTPError as error:
        raise unusable(type(error).__name__) from None
    if not answer.is_success:
        raise unusable(f"HTTP {answer.status_code}")
    fields = json_in(answer)
    code = fields.get("errcode")
    if code:
        detail = str(fields.get("errmsg", ""))
        for secret in filter(None, [settings.WECHAT_APP_SECRET, query.get("access_token")]):
            detail = detail.replace(secret, "…")
        raise WeChatError(code, detail[:200])
    return answer


def json_in(answer: httpx2.Response) -> dict[str, Any]:
    """WeChat often labels JSON as plain text, and sends it in place of a file."""
    with suppress(ValueError, TypeError):
        return dict(answer.json())
    return {}


def field_of(answer: httpx2.Response, name: str) -> Any:
    value = json_in(answer).get(name)
    if value is None:
        raise unusable(name)
    return value


def unusable(cause: str) -> NotDelivered:
    return NotDelivered(_("WeChat gave no usable answer (%(cause)s).") % {"cause": cause})
