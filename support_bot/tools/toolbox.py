"""Runs the calls that a model asks for. Whatever goes wrong becomes a result that says how to do better."""

import json
import logging
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, replace

from django.contrib.auth.models import User
from django.utils import translation
from django.utils.translation import gettext as _
from pydantic import ValidationError

from orders.common.database import release_connection
from orders.common.errors import Refused, ShopError
from orders.common.text import jsonable
from orders.models import DiscountCode
from orders.shops import current_shop
from orders.validation import explain
from support_bot.llm.protocol import Call, ToolResultBlock, result_block, signature
from support_bot.models import Conversation
from support_bot.teaching.content import UNTAUGHT, Teaching
from support_bot.tools.registry import TOOLS, Audience, Context, Result, Tool, as_text, to_json

logger = logging.getLogger(__name__)
MAX_CALLS_IN_A_ROUND = 20
NEED_CODES = ("check_discount_code", "apply_discount_code")


@dataclass(frozen=True)
class CallOutcome:
    call: Call
    result: Result
    is_error: bool = False
    version: int | None = None
    duration_ms: int = 0
    is_misuse: bool = False  # The call itself was wrong, and the result is advice for the model alone.
    rule: str = ""  # The owner's setting that refused it.

    @property
    def block(self) -> ToolResultBlock:
        return result_block(self.call.id, as_text(self.result.data), is_error=self.is_error)


def failure(call: Call, advice: str) -> CallOutcome:
    return CallOutcome(call, Result(advice), is_error=True)


def misuse(call: Call, advice: str) -> CallOutcome:
    return replace(failure(call, advice), is_misuse=True)


def bad_arguments(tool: Tool, call: Call, error: ValidationError) -> CallOutcome:
    with translation.override("en"):
        problems = explain(error, quote=False) if isinstance(call.input, dict) else "they are not a JSON object"
    schema = to_json(tool.definition["input_schema"])
    return misuse(call, f"Bad arguments: {problems}. Call again with arguments that fit {schema}")


def repeat(call: Call, earlier: ToolResultBlock) -> CallOutcome:
    """The earlier result, without showing its card or making its proposal a second time."""
    data = earlier["content"]
    with suppress(ValueError):
        data = json.loads(data)  # The audit can then redact it field by field.
    return CallOutcome(call, Result(data), is_error=earlier.get("is_error", False))


def may_ask_about_shop(user: User) -> bool:
    return user.is_staff and user.has_perm("support_bot.ask_about_shop")


def tools_for(audience: Audience, teaching: Teaching = UNTAUGHT) -> dict[str, Tool]:
    shop = current_shop()
    theirs = {name: tool for name, tool in sorted(TOOLS.items()) if tool.is_for(audience)}
    if not teaching.procedures:
        theirs.pop("read_procedure", None)
    return {name: tool for name, tool in theirs.items() if not tool.proposes_a_change or shop.offers(name)}


class Toolbox:
    """The tools of one conversation's audience. No other can be offered, or run by name."""

    def __init__(self, conversation: Conversation, teaching: Teaching = UNTAUGHT) -> None:
        self.context = Context(conversation, teaching)
        self.identity = conversation.identity
        self.audience = self.identity.kind
        self.tools = tools_for(self.audience, teaching)
        if not DiscountCode.objects.exists():
            self.tools = {name: tool for name, tool in self.tools.items() if name not in NEED_CODES}
        self.definitions = [tool.definition for tool in self.tools.values()]

    def activity(self, calls: list[Call]) -> str:
        return next((str(self.tools[call.name].activity) for call in calls if call.name in self.tools), "")

    def run(self, calls: list[Call], *, earlier: dict[str, ToolResultBlock]) -> list[CallOutcome]:
        """One outcome for each call, in order. The calls run side by side, and a repeated one does not run again."""
        release_connection()
        started, known, running = time.monotonic(), dict(earlier), {}
        for call in calls[:MAX_CALLS_IN_A_ROUND]:
            key = signature(call)
            if call.name in self.tools and key not in known and key not in running:
                running[key] = self.start(self.tools[call.name], call)
        outcomes = []
        for call in calls:
            key = signature(call)
            if key in known:
                outcome = repeat(call, known[key])
            elif key in running:
                outcome = self.wait_for(running[key], call, started)
                known[key] = outcome.block
            elif call.name in self.tools:
                outcome = misuse(call, f"Not run: make at most {MAX_CALLS_IN_A_ROUND} calls at a time.")
            else:
                outcome = misuse(call, f"There is no tool {call.name[:60]!r}. The tools are: {', '.join(self.tools)}.")
            tool = self.tools.get(call.name)
            outcomes.append(replace(outcome, version=tool.version if tool else None))
        return outcomes

    def start(self, tool: Tool, call: Call) -> Future[CallOutcome]:
        future: Future[CallOutcome] = Future()
        language = translation.get_language()

        def work() -> None:
            started = time.monotonic()
            try:
                with translation.override(language):
                    outcome = self.execute(tool, call)
            finally:
                release_connection()
            future.set_result(replace(outcome, duration_ms=round((time.monotonic() - started) * 1000)))

        # A thread of its own, not one from a pool: a tool that hangs cannot be stopped, only left behind.
        threading.Thread(target=copy_context().run, args=[work], name=f"tool-{tool.name}", daemon=True).start()
        return future

    def wait_for(self, future: Future[CallOutcome], call: Call, started: float) -> CallOutcome:
        seconds = self.tools[call.name].seconds
        try:
            return future.result(timeout=max(0, started + seconds - time.monotonic()))
        except TimeoutError:
            outcome = failure(call, _("That look-up took too long, so there is no result. Please try again later."))
            return replace(outcome, duration_ms=round(seconds * 1000))

    def execute(self, tool: Tool, call: Call) -> CallOutcome:
        try:
            try:
                args = tool.read_arguments(call.input)
            except ValidationError as error:
                return bad_arguments(tool, call, error)
            # Read anew for each call, so that taking the permission away also stops a run under way.
            if tool.audience == "staff" and not may_ask_about_shop(User.objects.get(pk=self.identity.id)):
                return failure(call, _("You may no longer ask about the shop."))
            result = tool.function(self.context, args)
            # Here, so that a result which cannot be JSON fails this call alone.
            return CallOutcome(call, replace(result, data=jsonable(result.data), cards=jsonable(result.cards)))
        except Refused as refusal:
            return replace(failure(call, str(refusal)), rule=refusal.rule)
        except ShopError as error:
            return failure(call, str(error))
        except Exception:
            logger.exception("The tool %s failed.", tool.name)
            return failure(call, _("That look-up failed on our side, so there is no result. Please try again later."))
