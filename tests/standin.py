"""A scripted model on loopback, as strict about histories as the real services. It tests the application only."""

import hashlib
import json
import re
import threading
import time
import uuid
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from django.db import connections


@dataclass
class Step:
    """The reply to one request. `fault` is an HTTP status, or a way for the stream to go wrong."""

    text: str = ""
    calls: list = field(default_factory=list)
    stop: str = ""
    thought: str = ""
    fault: int | str = ""
    headers: dict = field(default_factory=dict)
    error: str = "A scripted fault."
    delay: float = 0
    pace: float = 0
    silence: float = 0  # After the headers, before the first event.
    deltas: list = field(default_factory=list)  # Sent first, on Chat Completions.
    before: object = None
    midway: object = None


def signature_at(request, position):
    signed = [[block["text"] for block in request["system"]], request.get("tools"), request["messages"][:position]]
    return hashlib.sha256(json.dumps(signed, sort_keys=True).encode()).hexdigest()


def flaw_in(messages, signature=None):
    """Why the Messages API would refuse this history, if it would."""
    unanswered = []
    for position, message in enumerate(messages):
        blocks = message["content"]
        if not blocks or any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            return f"message {position} is empty"
        leading = [block.get("tool_use_id") for block in blocks[: len(unanswered)]]
        if leading != unanswered or sum(block["type"] == "tool_result" for block in blocks) != len(unanswered):
            return f"message {position} does not open with one result for each call"
        if signature and any(b["type"] == "thinking" and b["signature"] != signature(position) for b in blocks):
            return f"message {position} is bound to a different conversation"
        unanswered = [block["id"] for block in blocks if block["type"] == "tool_use"]
    return None if messages[-1]["role"] == "user" else "the last message is not the user's"


def anthropic_events(request, step, calls):
    usage = {"input_tokens": 100, "output_tokens": 1, "cache_read_input_tokens": 1000}
    yield {"type": "message_start", "message": {"role": "assistant", "content": [], "usage": usage}}
    signature = signature_at(request, len(request["messages"]))
    thinking = [
        {"type": "thinking_delta", "thinking": step.thought},
        {"type": "signature_delta", "signature": signature},
    ]
    blocks = [({"type": "thinking", "thinking": ""}, thinking)]
    if step.text:
        blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": w} for w in words(step.text)]))
    for call_id, name, arguments in calls:
        deltas = [{"type": "input_json_delta", "partial_json": half} for half in halves(arguments)]
        blocks.append(({"type": "tool_use", "id": call_id, "name": name, "input": {}}, deltas))
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            time.sleep(step.pace if "text" in delta else 0)
        yield {"type": "content_block_stop", "index": index}
    yield None  # Where a stream can go wrong.
    stop = step.stop or ("tool_use" if calls else "end_turn")
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 50}}
    yield {"type": "message_stop"}


def openai_flaw_in(messages):
    unanswered = []
    for position, message in enumerate(messages):
        if message.get("tool_call_id") != (unanswered.pop(0) if unanswered else None):
            return f"message {position} does not answer the next call"
        if "tool_calls" in message and "reasoning_content" not in message:
            return f"message {position} lacks its reasoning"
        for call in message.get("tool_calls", []):
            json.loads(call["function"]["arguments"])
            unanswered.append(call["id"])
    return "the last message is the assistant's" if unanswered or messages[-1]["role"] == "assistant" else None


def openai_events(step, calls):
    def chunk(finish_reason=None, **delta):
        return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}

    yield chunk(role="assistant", reasoning_content="Hmm.")
    for delta in step.deltas:
        yield chunk(**delta)
    for word in words(step.text):
        yield chunk(content=word)
        time.sleep(step.pace)
    for index, (call_id, name, arguments) in enumerate(calls):
        first, second = halves(arguments)
        yield chunk(tool_calls=[{"index": index, "id": call_id, "function": {"name": name, "arguments": first}}])
        yield chunk(tool_calls=[{"index": index, "function": {"arguments": second}}])
    yield None
    yield chunk({"max_tokens": "length", "refusal": "content_filter"}.get(step.stop, "tool_calls" if calls else "stop"))
    usage = {"prompt_tokens": 1100, "completion_tokens": 50, "prompt_tokens_details": {"cached_tokens": 1000}}
    yield {"choices": [], "usage": usage}
    yield "[DONE]"


def words(text):
    return re.findall(r"\S+\s*", text)


def halves(arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return text[: len(text) // 2], text[len(text) // 2 :]


def run_hook(hook):
    """Hooks may use the database, and nothing else hands a request thread's connection back."""
    try:
        hook()
    finally:
        connections.close_all()


class StandIn(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps, self.requests, self.flaws = deque(), [], []
        self.last_headers, self.pages = {}, {}
        self.otherwise = Step("Noted.")
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def will(self, *steps):
        self.steps.extend(steps)

    def will_call(self, tool, **arguments):
        self.will(Step(calls=[(tool, arguments)]))

    def step_for(self, request):
        self.requests.append(request)
        return self.steps.popleft() if self.steps else self.otherwise

    @property
    def results(self):
        """The tool results in the latest request."""
        return [
            b for message in self.requests[-1]["messages"] for b in message["content"] if b["type"] == "tool_result"
        ]

    @property
    def last_read(self):
        return json.dumps(self.requests[-1]["messages"], ensure_ascii=False)

    def handle_error(self, request, client_address):
        """Clients hang up mid-stream on purpose."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        page = self.server.pages.get(self.path.partition("?")[0])
        body = json.dumps(page).encode()
        self.begin(404 if page is None else 200, {"Content-Length": len(body)})
        self.wfile.write(body)

    def do_POST(self):
        self.server.last_headers = self.headers
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        assert self.headers["Content-Type"] == "application/json"
        assert self.headers["Authorization"].startswith("Bearer ")
        is_openai, messages = self.path.endswith("/chat/completions"), request["messages"]
        if flaw := openai_flaw_in(messages) if is_openai else flaw_in(messages, lambda n: signature_at(request, n)):
            self.server.flaws.append(flaw)
            return self.refuse(Step(fault=400, error=flaw))
        step = self.server.step_for(request)
        if step.before:
            run_hook(step.before)
        time.sleep(step.delay)
        if isinstance(step.fault, int):
            return self.refuse(step)
        calls = [(f"call_{uuid.uuid4().hex}", name, arguments) for name, arguments in step.calls]
        return self.stream(openai_events(step, calls) if is_openai else anthropic_events(request, step, calls), step)

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def refuse(self, step):
        body = json.dumps({"type": "error", "error": {"type": "api_error", "message": step.error}}).encode()
        self.begin(step.fault, {"Content-Type": "application/json", "Content-Length": len(body)} | step.headers)
        self.wfile.write(body)

    def send_event(self, event):
        name = f"event: {event['type']}\n" if "type" in event else ""
        data = f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def stream(self, events, step):
        self.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        time.sleep(step.silence)
        for event in events:
            if event:
                self.send_event(event)
                continue
            if step.midway:
                run_hook(step.midway)
            if step.fault == "cut":
                self.close_connection = True
                return
            if step.fault == "error":
                self.send_event({"type": "error", "error": {"type": "overloaded_error", "message": step.error}})
            if step.fault == "garbage":
                self.send_event("<html>")
            if step.fault:
                break
        self.wfile.write(b"0\r\n\r\n")
