"""Time to first words against the model's own, with CPU, queries and memory. See docs/reference/performance.md."""

import http.client
import json
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil

from tests.benchmarks.fill import fill
from tests.samples import order, small_shop
from tests.stack import RemoteChat, Stack
from tests.standin import StandIn, Step

REPLY = " ".join(f"word{n}" for n in range(60))
QUESTIONS = 3
CROWDS = (1, 25, 50, 100)
IDLE_CHATS, IDLE_PACE = 1000, 15  # The page's slowest pace while it is visible.


class TimedModel(StandIn):
    """Half a second to a tool call, half a second more to the first word, and 1.5 s of words."""

    def step_for(self, request):
        last = request["messages"][-1]["content"][-1]
        if last["type"] == "tool_result":
            return Step(REPLY, delay=0.5, pace=0.025)
        return Step(calls=[("get_order", {"order_number": last["text"].split()[-1]})], delay=0.5)


def models_own_time(model):
    asked = [{"role": "user", "content": [{"type": "text", "text": "S0"}]}]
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
        chat.send(f"where is S{n}")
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


def family(process):
    return [parent := psutil.Process(process.pid), *parent.children(recursive=True)]


def cpu_ms(stack):
    parts = {"web": stack.web, "worker": stack.worker, "Postgres": stack.postgres}
    return {name: 1000 * sum(sum(each.cpu_times()[:4]) for each in family(process)) for name, process in parts.items()}


def statements(stack):
    """Those that the application sends. Postgres also lists its own checks of foreign keys."""
    left_out = "^(BEGIN|COMMIT|SAVEPOINT|RELEASE|SELECT [$0-9]+ FROM ONLY)"
    rows = stack.sql("SELECT sum(calls) FROM pg_stat_statements WHERE query !~ %s", [left_out])
    return rows[0][0]


def measure(stack, crowd, floor):
    cpu, queries, replies = cpu_ms(stack), statements(stack), crowd * QUESTIONS
    with ThreadPoolExecutor(crowd) as pool:
        times = [pair for each in pool.map(lambda n: customer(stack, n, crowd), range(crowd)) for pair in each]
    waits, whole = [first / floor for first, _ in times], statistics.median(end for _, end in times) / (floor + 1.5)
    spent = ", ".join(f"{name} {(ms - cpu[name]) / replies:.0f}" for name, ms in cpu_ms(stack).items())
    p95 = statistics.quantiles(waits, n=20, method="inclusive")[-1]
    memory = sum(each.memory_full_info().pss for each in family(stack.web) + family(stack.worker)) / 2**20
    print(
        f"{crowd:4} customers: median {statistics.median(waits):.2f}, p95 {p95:.2f}, whole reply {whole:.2f}. "
        f"A reply: {(statements(stack) - queries) / replies:.0f} queries; CPU ms {spent}. Memory {memory:.0f} MB.",
        flush=True,
    )


def measure_beside_idle_chats(stack, floor):
    chats, stop = [RemoteChat(stack, f"c{n % max(CROWDS)}") for n in range(IDLE_CHATS)], threading.Event()

    def keep_polling(share):
        started, polls = time.perf_counter(), 0
        while not stop.wait(started + polls * IDLE_PACE / len(share) - time.perf_counter()):
            share[polls % len(share)].poll()
            polls += 1

    with ThreadPoolExecutor(10) as pool:
        pollers, cpu = [pool.submit(keep_polling, chats[n::10]) for n in range(10)], sum(cpu_ms(stack).values())
        time.sleep(10)
        print(
            f"{IDLE_CHATS} idle chats take {(sum(cpu_ms(stack).values()) - cpu) / 10_000:.0%} of a core. Beside them:"
        )
        measure(stack, 25, floor)
        stop.set()
    for poller in pollers:
        poller.result()


def main():
    model = TimedModel()
    with Stack(durable=True, ANTHROPIC_API_KEY="stand-in", ANTHROPIC_BASE_URL=model.url) as stack:
        stack.sql("CREATE EXTENSION pg_stat_statements")
        everyone = range(max(CROWDS))
        customers = [small_shop()["customers"][0] | {"id": f"c{n}"} for n in everyone]
        stack.load({"customers": customers, "orders": [order(f"S{n}", "shipped", f"c{n}") for n in everyone]})
        fill(stack, 10_000)
        stack.worker = stack.start_worker()
        stack.start_web()
        customer(stack, 0, 1)
        floor = models_own_time(model)
        print(f"The model's own time to first words: {floor:.3f} s.\n10,000 past orders and 40,000 turns:")
        for crowd in CROWDS:
            measure(stack, crowd, floor)
        fill(stack, 100_000, already=10_000)
        stack.sql("CHECKPOINT")
        print("Ten times as many:")
        for crowd in CROWDS:
            measure(stack, crowd, floor)
        measure_beside_idle_chats(stack, floor)


if __name__ == "__main__":
    main()
