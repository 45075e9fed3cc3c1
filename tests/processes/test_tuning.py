"""What `serve` and `worker` set up before the first customer comes."""

import os
import sys

import psutil

from tests.services import wait_for
from tests.stack import Stack

OTHERS = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid != pg_backend_pid()"


def test_pools_are_full_and_threads_take_turns_before_any_message():
    with Stack(SUPPORT_DATABASE_CONNECTIONS="6", SUPPORT_WEB_PROCESSES="2") as stack:
        worker = stack.start_worker()
        stack.start_web()
        assert wait_for(lambda: stack.sql(OTHERS) == [(3 * 6,)])
        if sys.platform == "linux":
            processes = [psutil.Process(worker.pid), *psutil.Process(stack.web.pid).children()]
            threads = [thread.id for process in processes for thread in process.threads()]
            assert {os.sched_getscheduler(thread) for thread in threads} == {os.SCHED_BATCH}
