"""What `serve` and `worker` set up before the first customer comes."""

import http.client
import os
import subprocess
import time
from contextlib import closing

from tests.services import wait_for
from tests.stack import MANAGE, Stack

OTHERS = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid != pg_backend_pid()"


def test_pools_are_full_before_any_message():
    with Stack(SUPPORT_DATABASE_CONNECTIONS="6", SUPPORT_WEB_PROCESSES="2") as stack:
        stack.start_worker()
        stack.start_web()
        assert wait_for(lambda: stack.sql(OTHERS) == [(3 * 6,)])


def test_threads_that_wake_do_not_stop_the_one_that_runs():
    with Stack() as stack:
        worker = stack.start_worker()
        stack.start_web()
        assert wait_for(lambda: {os.sched_getscheduler(each.pid) for each in (worker, stack.web)} == {os.SCHED_BATCH})


def test_a_proxys_idle_connections_stay_open_and_hold_no_thread():
    def probe(connection):
        connection.request("GET", "/healthz")
        return connection.getresponse().read()

    with Stack(SUPPORT_WEB_PROCESSES="1", SUPPORT_WEB_THREADS="2") as stack:
        stack.start_web()
        connections = [http.client.HTTPConnection("127.0.0.1", stack.port, timeout=20) for _ in range(20)]
        assert all(probe(stack.enter_context(closing(connection))) for connection in connections)
        time.sleep(4)  # By itself, gunicorn closes them after two seconds.
        assert all(probe(connection) for connection in connections)


def limit_connections(stack, limit):
    stack.sql(f"CREATE ROLE shop LOGIN CONNECTION LIMIT {limit} IN ROLE pg_read_all_data, pg_write_all_data")
    stack.environment["DATABASE_URL"] = stack.urls["DATABASE_URL"].replace("postgres@", "shop@")


def test_a_worker_that_finds_no_free_connection_names_the_setting():
    with Stack() as stack:
        limit_connections(stack, 0)
        worker = subprocess.run([*MANAGE, "worker"], env=stack.environment, capture_output=True, text=True, timeout=60)
        assert worker.returncode == 1
        assert "SUPPORT_DATABASE_CONNECTIONS" in worker.stderr.splitlines()[-1]
