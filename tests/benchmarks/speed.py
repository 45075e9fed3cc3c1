"""Time to first words against the model's own, with CPU, queries and memory. See docs/reference/performance.md."""

import http.client
import json
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass

import psutil

from tests.benchmarks.fill import fill
from tests.benchmarks.table import row
from tests.samples import order, small_shop
from tests.stack import RemoteChat, Stack
from tests.standin import StandIn, Step

REPLY = " ".join(f"word{n}" for n in range(60))
QUESTIONS = 3
CROWDS = (1, 25, 50, 100)
IDLE_CHATS, IDLE_PACE = 1000, 60  # The page's pace after three quiet minutes.
IDLE_SECONDS = 15


class TimedModel(StandIn):
    """Half a second to a tool call, half a second more to the first word, and 1.5 s of words."""

    def step_for(self, request):
        last = request["messages"][-1]["content"][-1]
        if last["type"] == "tool_result":
            return Step(REPLY, delay=0.5, pace=0.025)
        number = re.search(r"S\d{4}", str(request["messages"][0]))[0]
        return Step(calls=[("get_order", {"order_number": number})], delay=0.5)


def models_own_time(model):
    asked = [{"role": "user", "content": [{"type": "text", "text": "S1000"}]}]
    call = {"role": "assistant", "content": [{"type": "tool_use", "id": "1"}]}
    answered = [*asked, call, {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1"}]}]
    started = time.perf_counter()
    for messages in (asked, answered):
        with closing(http.client.HTTPConnection("127.0.0.1", model.server_port)) as connection:
            headers = {"Content-Type": "application/json", "Authorization": "Bearer stand-in"}
            connection.request("POST", "/v1/messages", json.dumps({"system": [], "messages": messages}), headers)
            any(b"text_delta" in line for line in connection.getresponse())
    return time.perf_counter() - started


def customer(stack, n, crowd):
    time.sleep(2.5 * n / crowd)
    chat, waits = RemoteChat(stack, f"c{n}"), []
    for asked in range(QUESTIONS):
        started, first = time.perf_counter(), None
        chat.send("Where is my order?")  # If it were named, the briefing would spare the tool its work.
        while True:
            state = chat.poll()
            if first is None and (state["draft"] or not state["busy"]):
                first = time.perf_counter() - started
            if not state["busy"]:
                break
            time.sleep(state["poll_after_ms"] / 1000)
        assert [turn["text"] for turn in chat.turns].count(REPLY) == asked + 1, "a reply was lost"
        waits.append((first, time.perf_counter() - started))
    return waits


def family(*processes):
    parents = [psutil.Process(process.pid) for process in processes]
    return [each for parent in parents for each in [parent, *parent.children(recursive=True)]]


def cpu_ms(stack):
    parts = {"web": family(stack.web), "worker": family(*stack.workers), "Postgres": family(stack.postgres)}
    return {name: 1000 * sum(sum(each.cpu_times()[:4]) for each in part) for name, part in parts.items()}


def statements(stack):
    """Those that the application sends. Postgres also lists its own checks of foreign keys."""
    left_out = "^(BEGIN|COMMIT|SAVEPOINT|RELEASE|SELECT [$0-9]+ FROM ONLY)"
    rows = stack.sql("SELECT sum(calls) FROM pg_stat_statements WHERE query !~ %s", [left_out])
    return rows[0][0]


@dataclass
class Measured:
    first_words: str
    cost: str
    memory: str


def measure(stack, crowd, floor):
    cpu, queries, replies, started = cpu_ms(stack), statements(stack), crowd * QUESTIONS, time.perf_counter()
    with ThreadPoolExecutor(crowd) as pool:
        times = [pair for each in pool.map(lambda n: customer(stack, n, crowd), range(crowd)) for pair in each]
    rate = replies / (time.perf_counter() - started)
    waits, whole = [first / floor for first, _ in times], statistics.median(end for _, end in times) / (floor + 1.5)
    p95 = statistics.quantiles(waits, n=20, method="inclusive")[-1]
    spent = " + ".join(f"{(ms - cpu[name]) / replies:.0f}" for name, ms in cpu_ms(stack).items())
    memory = sum(each.memory_full_info().pss for each in family(stack.web, *stack.workers)) / 2**20
    return Measured(
        first_words=f"{statistics.median(waits):.2f}, {p95:.2f}; {whole:.2f}",
        cost=f"{spent} ms, {(statements(stack) - queries) / replies:.0f} queries, {rate:.0f} replies a second",
        memory=f"{memory:.0f} MB",
    )


def share_of_a_core(stack, idle_chats):
    chats = [RemoteChat(stack, f"c{n % max(CROWDS)}") for n in range(idle_chats)]
    polled = chats[: idle_chats * IDLE_SECONDS // IDLE_PACE]
    cpu, started = sum(cpu_ms(stack).values()), time.perf_counter()
    for count, chat in enumerate(polled):
        time.sleep(max(0, started + count * IDLE_PACE / idle_chats - time.perf_counter()))
        chat.poll()
    time.sleep(max(0, started + IDLE_SECONDS - time.perf_counter()))
    return f"{(sum(cpu_ms(stack).values()) - cpu) / 1000 / (time.perf_counter() - started):.1%}"


@contextmanager
def shop_with_a_past(model, *, workers=1, **settings):
    with Stack(durable=True, ANTHROPIC_API_KEY="stand-in", ANTHROPIC_BASE_URL=model.url, **settings) as stack:
        stack.sql("CREATE EXTENSION pg_stat_statements")
        everyone = range(max(CROWDS))
        customers = [small_shop()["customers"][0] | {"id": f"c{n}"} for n in everyone]
        stack.load({"customers": customers, "orders": [order(f"S{1000 + n}", "shipped", f"c{n}") for n in everyone]})
        fill(stack, 10_000)
        stack.workers = [stack.start_worker() for _ in range(workers)]
        stack.start_web()
        customer(stack, 0, 1)
        yield stack


def main():
    model = TimedModel()
    floor = models_own_time(model)
    with shop_with_a_past(model) as stack:
        usual = {crowd: measure(stack, crowd, floor) for crowd in CROWDS}
        idle = [share_of_a_core(stack, count) for count in (0, IDLE_CHATS, 10 * IDLE_CHATS)]
        fill(stack, 100_000, already=10_000)
        stack.sql("CHECKPOINT")
        tenfold = {crowd: measure(stack, crowd, floor) for crowd in CROWDS}
    with shop_with_a_past(model, workers=2, SUPPORT_WEB_PROCESSES="2") as stack:
        doubled = measure(stack, max(CROWDS), floor)

    def rows(part, job, crowds):
        for crowd in crowds:
            row("Chat", job % crowd, getattr(usual[crowd], part), getattr(tenfold[crowd], part))

    rows("first_words", "First words (median, 95th percentile) and whole reply, with %d mid-reply", CROWDS)
    row("Chat", "The same, with two web processes and two workers", doubled.first_words)
    rows("cost", "CPU for a reply (web + worker + Postgres), with %d mid-reply", CROWDS[1::2])
    row("Chat", "The same, with two web processes and two workers", doubled.cost)
    rows("memory", "Memory of web and worker, with %d mid-reply", CROWDS[::3])
    row("Chat", f"Share of a core with {IDLE_CHATS:,} idle open chats ({idle[0]} with none)", *idle[1:])


if __name__ == "__main__":
    main()
