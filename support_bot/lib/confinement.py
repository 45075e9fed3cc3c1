"""Runs a parser or a decoder in a process of its own, under caps that the kernel enforces.

A few kilobytes of the right HTML or image can cost a library minutes or gigabytes, in more ways than can be checked for
beforehand, and a thread cannot be stopped. A process that passes a cap ends, and takes nothing else with it.
"""

import os
import pickle
import resource
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

# Processor time is what is capped, as a busy machine does not use it up. The clock only ends a process that is stuck.
CLOCK_SECONDS_PER_SECOND = 20


class TooCostly(Exception):
    """The work passed a cap, or crashed its process."""


def confined(work: Callable[[], Result], *, seconds: int, megabytes: int) -> Result:
    """Returns or raises what `work` does.

    `work` is a `partial` of a module's function. It is pickled, and runs without our settings, models or translations.
    """
    # -P keeps the current folder, which may be the data folder, from being searched for modules.
    command = [sys.executable, "-P", __file__, str(seconds), str(megabytes)]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "DJANGO_SETTINGS_MODULE": "django.conf.global_settings",
        "OPENBLAS_NUM_THREADS": "1",  # Where numpy is installed, it would reserve memory for each core.
    }
    try:
        ended = subprocess.run(
            command,
            input=pickle.dumps(work),
            capture_output=True,
            env=environment,
            timeout=seconds * CLOCK_SECONDS_PER_SECOND,
        )
    except subprocess.TimeoutExpired:
        raise TooCostly from None
    if ended.returncode < 0:
        raise TooCostly
    if ended.returncode:
        raise RuntimeError(f"A confined process failed: {ended.stderr.decode(errors='replace')[-2000:]}")
    result, error = pickle.loads(ended.stdout)
    if error:
        raise error
    return result


def lower_limit(kind: int, value: int) -> None:
    _soft, hard = resource.getrlimit(kind)
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(kind, (value, value))


def work_within(seconds: int, megabytes: int) -> None:
    """The confined process."""
    # A deploy signals the whole group, and the parent finishes its work before it exits.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    work = pickle.load(sys.stdin.buffer)
    lower_limit(resource.RLIMIT_CORE, 0)
    lower_limit(resource.RLIMIT_CPU, seconds)
    if sys.platform == "linux":  # macOS has no cap on memory that works.
        lower_limit(resource.RLIMIT_DATA, megabytes * 2**20)
    try:
        outcome = pickle.dumps((work(), None))
    except MemoryError:
        os.abort()  # As native code does when it runs out.
    except Exception as error:
        outcome = pickle.dumps((None, error))
    sys.stdout.buffer.write(outcome)


if __name__ == "__main__":
    work_within(seconds=int(sys.argv[1]), megabytes=int(sys.argv[2]))
