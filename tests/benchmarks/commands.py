"""Times a command on a private Postgres. `CHECKOUT` names another copy of the project to time in place of this one."""

import os
import subprocess
import sys
import time
from pathlib import Path

from tests.benchmarks.table import row
from tests.stack import MANAGE, Stack

USUAL = int(os.environ.get("USUAL", 10_000))


def durable_stack(**settings):
    checkout = os.environ.get("CHECKOUT")
    program = [sys.executable, str(Path(checkout, "manage.py").resolve())] if checkout else MANAGE
    return Stack(durable=True, program=program, **settings)


def timed(stack, *arguments, output=os.devnull):
    with Path(output).open("w") as file:
        started = time.perf_counter()
        process = subprocess.Popen([*stack.program, *arguments], env=stack.environment, stdout=file)
        _pid, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    seconds, in_python = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return f"{seconds:.1f} s ({in_python:.1f} s in Python), {usage.ru_maxrss // 1024} MB"


def report(measure):
    """`measure(orders)` gives each job's result by its name."""
    usual, tenfold = measure(USUAL), measure(10 * USUAL)
    for job in usual:
        row("Command", job, usual[job], tenfold[job])
