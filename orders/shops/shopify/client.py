"""Sends one operation to the GraphQL Admin API: tokens, rate limits, and the errors that come with HTTP 200."""

import re
import threading
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import httpx2
from django.conf import settings
from django.utils.translation import gettext as _

from orders.shops.base import ShopFailed, ShopRefused, ShopUnavailable

# What Shopify sends or is sent. Its shape is that of each query, so it has no type, and stays in this package.
ShopifyJson = dict[str, Any]
API_VERSION = "2026-10"
TIMEOUT_SECONDS = 20
TRIES = 5
LONGEST_WAIT_SECONDS = 10
RENEW_EARLY_SECONDS = 300
# The points of the rate limit that a sync leaves for customers' questions and for writes.
RESERVE = 500


@cache
def definitions() -> dict[str, str]:
    """Each operation and fragment by its name. A definition ends where the next begins a line."""
    text = "\n".join(file.read_text() for file in sorted(Path(__file__).with_name("operations").glob("*.graphql")))
    parts = re.split(r"^(?=query |mutation |fragment )", re.sub(r"(?m)^#.*\n", "", text), flags=re.MULTILINE)
    return {re.split(r"\W+", part)[1]: part.strip() for part in parts if part.strip()}


@cache
def document(operation: str) -> str:
    """With just the fragments that it uses, as an unused one makes a request invalid."""
    names = [operation]
    for name in names:
        names += sorted(set(re.findall(r"\.\.\.(\w+)", definitions()[name])) - set(names))
    return "\n".join(definitions()[name] for name in names)


def gid(kind: str, number: str) -> str:
    return f"gid://shopify/{kind}/{number}"


def digits(global_id: str) -> str:
    return global_id.rpartition("/")[2]


def quoted(text: str) -> str:
    """A value in Shopify's search syntax."""
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def handle_in(address: str) -> str:
    """`acme` for `acme`, `acme.myshopify.com` and `https://acme.myshopify.com/`."""
    return address.lower().removeprefix("https://").rstrip("/").removesuffix(".myshopify.com")


def shop_handle() -> str:
    return handle_in(settings.SHOPIFY_SHOP)


def require_handle(address: str) -> None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]*", handle_in(address)):
        raise ShopUnavailable(_("The address must be the shop's own name at Shopify, such as acme.myshopify.com."))


def shop_url() -> str:
    require_handle(settings.SHOPIFY_SHOP)
    return settings.SHOPIFY_URL.rstrip("/") or f"https://{shop_handle()}.myshopify.com"


def messages(errors: list[ShopifyJson]) -> str:
    return "; ".join(dict.fromkeys(str(error.get("message")) for error in errors))[:500]


def code_of(error: ShopifyJson) -> str:
    return str((error.get("extensions") or {}).get("code"))


def is_withheld(error: ShopifyJson) -> bool:
    """Whether it refuses one field as protected data. Without a scope, whole records would seem not to be there."""
    required = (error.get("extensions") or {}).get("requiredAccess")
    lacks_a_scope = "access scope" in f"{error.get('message')} {required}"
    return code_of(error) == "ACCESS_DENIED" and len(error.get("path") or []) > 1 and not lacks_a_scope


def seconds_until(points: float, cost: ShopifyJson) -> float:
    status = cost.get("throttleStatus")
    return max(0.0, points - status["currentlyAvailable"]) / (status["restoreRate"] or 1) if status else 1.0


def body_of(response: httpx2.Response) -> ShopifyJson:
    try:
        body = response.json()
    except ValueError:
        body = None
    if response.status_code == 200 and isinstance(body, dict) and not isinstance(body.get("errors"), str):
        return body
    reason = (body.get("errors") or body.get("error")) if isinstance(body, dict) else None
    wait = response.headers.get("Retry-After", "").partition(".")[0]
    failure = ShopFailed if response.status_code == 500 and not wait else ShopUnavailable
    raise failure(
        _("Shopify answered with HTTP %(status)s: %(reason)s")
        % {"status": response.status_code, "reason": str(reason or response.reason_phrase)[:300]},
        retry_after=int(wait) if wait.isdecimal() else 0,
    )


class Client:
    def __init__(self) -> None:
        self.http: httpx2.Client | None = None
        self.lock = threading.Lock()
        # Each token and when to renew it, by the shop and the credentials that it was given for.
        self.tokens: dict[tuple[str, str, str], tuple[str, float]] = {}
        self.last_cost: ShopifyJson = {}

    def query(self, operation: str, **variables: object) -> ShopifyJson:
        """Fields that Shopify withholds are null."""
        answer = self.send(operation, variables)
        data: ShopifyJson = answer.get("data") or {}
        # A refused field that cannot be null takes its whole record with it, which would read as deleted.
        errors = [each for each in answer.get("errors") or [] if not (is_withheld(each) and data.get(each["path"][0]))]
        if errors or not data:
            failure = ShopFailed if "INTERNAL_SERVER_ERROR" in map(code_of, errors) else ShopUnavailable
            raise failure(_("Shopify says: %(reason)s") % {"reason": messages(answer.get("errors") or [])})
        return data

    def mutate(self, operation: str, **variables: object) -> ShopifyJson:
        answer = self.send(operation, variables)
        errors = answer.get("errors") or []
        payloads: list[ShopifyJson] = [each for each in (answer.get("data") or {}).values() if each]
        payload = payloads[0] if payloads else {}
        reason = _("Shopify says: %(reason)s") % {"reason": messages(payload.get("userErrors") or errors)}
        if payload.get("userErrors") or (not payload and "ACCESS_DENIED" in map(code_of, errors)):
            raise ShopRefused(reason)
        if errors or not payload:
            raise ShopUnavailable(reason)
        return payload

    def pages(self, operation: str, after: str | None = None, **variables: object) -> Iterator[ShopifyJson]:
        """The answers of a query whose list is named `page`, at the top or inside `owner`."""
        while True:
            data = self.query(operation, after=after, **variables)
            holder = data.get("owner", data)
            if holder is None:
                raise ShopUnavailable(_("A record vanished from Shopify while it was being read."))
            yield holder
            if not holder["page"]["pageInfo"]["hasNextPage"]:
                return
            after = holder["page"]["pageInfo"]["endCursor"]

    def whole(self, owner: ShopifyJson, field: str, operation: str) -> list[ShopifyJson]:
        """Replace the first page of a nested list with the whole list."""
        nodes: list[ShopifyJson] = owner[field]["nodes"]
        paging = owner[field]["pageInfo"]
        if paging["hasNextPage"]:
            for more in self.pages(operation, paging["endCursor"], id=owner["id"]):
                nodes += more["page"]["nodes"]
        owner[field] = nodes
        return nodes

    def leave_reserve(self) -> None:
        cost = self.last_cost
        status = cost.get("throttleStatus")
        if status:
            reserve = min(RESERVE, status.get("maximumAvailable", 0) / 2)
            time.sleep(min(seconds_until(reserve, cost), LONGEST_WAIT_SECONDS))

    def send(self, operation: str, variables: ShopifyJson) -> ShopifyJson:
        """A throttled request was not run, so even a mutation is safe to send again."""
        request = {"query": document(operation), "operationName": operation, "variables": variables}
        for _try in range(TRIES):
            answer = body_of(self.post_with_token(request))
            cost = self.last_cost = (answer.get("extensions") or {}).get("cost") or {}
            if "THROTTLED" not in map(code_of, answer.get("errors") or []):
                return answer
            wait = seconds_until(cost.get("requestedQueryCost", 0), cost)
            if wait > LONGEST_WAIT_SECONDS:
                break
            time.sleep(wait)
        raise ShopUnavailable(_("Shopify's rate limit is used up."), retry_after=wait)

    def post_with_token(self, request: ShopifyJson) -> httpx2.Response:
        path = f"/admin/api/{API_VERSION}/graphql.json"
        response = self.post(path, json=request, token=self.token())
        if response.status_code == 401 and not settings.SHOPIFY_ACCESS_TOKEN:
            self.tokens.clear()
            return self.post(path, json=request, token=self.token())
        return response

    def token(self) -> str:
        if settings.SHOPIFY_ACCESS_TOKEN:
            return str(settings.SHOPIFY_ACCESS_TOKEN)
        key = (shop_url(), settings.SHOPIFY_CLIENT_ID, settings.SHOPIFY_CLIENT_SECRET)
        token, renew_at = self.tokens.get(key, ("", 0.0))
        if time.time() >= renew_at:
            form = {"grant_type": "client_credentials", "client_id": key[1], "client_secret": key[2]}
            grant = body_of(self.post("/admin/oauth/access_token", form=form))
            token = grant.get("access_token", "")
            if not token:
                raise ShopUnavailable(_("Shopify gave no access token."))
            self.tokens[key] = token, time.time() + grant.get("expires_in", 0) - RENEW_EARLY_SECONDS
        return token

    def post(
        self, path: str, *, json: ShopifyJson | None = None, form: ShopifyJson | None = None, token: str = ""
    ) -> httpx2.Response:
        with self.lock:
            # Made on first use, so that a process with no shop loads no certificates and a forked one shares no socket.
            http = self.http = self.http or httpx2.Client(timeout=TIMEOUT_SECONDS)
        headers = {"X-Shopify-Access-Token": token} if token else {}
        try:
            return http.post(shop_url() + path, json=json, data=form, headers=headers)
        except httpx2.HTTPError as error:
            raise ShopUnavailable(_("Shopify did not answer (%(error)s).") % {"error": type(error).__name__}) from error
