import argparse
import shutil
import signal
import sys
import tempfile
import threading
import time
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path

from tests import soak
from tests.soak import judges, report
from tests.soak.customers import Crowd
from tests.soak.faults import Saboteur
from tests.soak.memory import Memory
from tests.soak.rest import come_to_rest
from tests.soak.staff import Supervisor
from tests.soak.world import World

MOST_AT_ONCE = 40


def run(world, messages):
    """Returns what each judge found."""
    supervisor, saboteur, crowd = Supervisor(world), Saboteur(world), Crowd(world, messages)
    memory, calm, ended = Memory(world.stack.web, saboteur.elder), threading.Event(), threading.Event()
    at_once = min(MOST_AT_ONCE, 1 + messages // 12)
    with ThreadPoolExecutor(at_once + 2) as threads:
        try:
            desk = threads.submit(supervisor.work_until, ended)
            faults = threads.submit(saboteur.strike_until, calm, crowd.quota)
            visits = [threads.submit(crowd.keep_coming) for _customer in range(at_once)]
            watch(visits, [desk, faults], crowd, saboteur, memory)
            calm.set()
            faults.result()
            unfinished = come_to_rest(world, crowd.customers)
        finally:
            crowd.quota.end()
            calm.set()
            ended.set()
    desk.result()

    customers = crowd.customers
    for customer in customers:
        if customer.channel.name == "chat":
            customer.channel.poll()
    report.show("Faults", saboteur.tally)
    print(f"The model failed {world.model.faults.total()} times.")
    report.show("The shop's faults", world.shop.faults)
    report.show_traffic(world, customers)
    report.show("Staff", supervisor.tally())
    report.show_memory(memory)
    findings = {
        "answers lost": judges.lost_answers(world, customers),
        "answers doubled": judges.doubled_answers(world, customers),
        "wrong refunds": judges.wrong_refunds(world, customers),
        "wrong replacements": judges.wrong_replacements(world, customers),
        "approvals skipped": judges.skipped_approvals(supervisor, customers),
        "leaks to a customer": judges.leaks(world, customers),
        "leaks to the model": world.model.leaks,
        "requests without the guidance in force": world.guidance.lapses,
        "invalid histories": world.model.flaws,
        "requests that failed for good": world.failed_requests,
        "things left unfinished": unfinished,
        "processes that grew": memory.growths(),
        "gaps in the run": judges.gaps(world, customers),
    }
    return {name: list(found) for name, found in findings.items()}


def watch(visits, others, crowd, saboteur, memory):
    """Until the last customer has left, or any thread has failed."""
    started, minutes = time.monotonic(), 0
    while not all(visit.done() for visit in visits):
        for finished in wait([*visits, *others], timeout=2, return_when=FIRST_EXCEPTION).done:
            finished.result()
        memory.sample(crowd.quota.sent)
        if time.monotonic() - started > 60 * (minutes + 1):
            minutes += 1
            changes = sum(bool(customer.confirmed) for customer in crowd.customers)
            counts = f"{crowd.quota.sent} messages, {changes} changes, {saboteur.tally.total()} faults"
            print(f"Minute {minutes}: {counts}; {memory.describe()}")


def keep_logs(stack):
    folder = Path(tempfile.mkdtemp(prefix="soak-logs-"))
    for log in stack.folder.glob("*.log"):
        shutil.copy(log, folder)
    print(f"The processes' logs are in {folder}.")


def main(messages, seed, logs):
    started, has_passed = time.monotonic(), False
    with World(seed) as world:
        world.start()
        try:
            findings = run(world, messages)
            report.show_verdict(findings)
            has_passed = not any(findings.values())
        finally:
            if logs or not has_passed:
                keep_logs(world.stack)
    print(f"{'Passed' if has_passed else 'Failed'} in {time.monotonic() - started:.0f} seconds.")
    return has_passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=soak.__doc__)
    parser.add_argument("--messages", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--logs", action="store_true", help="Keep the processes' logs even if it passes.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Or the stack would outlive it.
    sys.stdout.reconfigure(line_buffering=True)
    sys.exit(0 if main(**vars(parser.parse_args())) else 1)
