"""A private Postgres and Redis on loopback. `python -m tests.services COMMAND...` runs a command with both."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := condition():
                return result
        time.sleep(0.05)
    raise TimeoutError(f"{condition} did not come true within {seconds} s")


class Processes(ExitStack):
    """Starts programs with their logs in one temporary folder, and ends them all on the way out."""

    def __init__(self):
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="support-bot-")))
        self.folder.chmod(0o777)

    @contextmanager
    def starting(self):
        """For a constructor: if that fails, its caller's `with` never begins, and would end nothing."""
        try:
            yield
        except BaseException:
            self.close()
            raise

    def spawn(self, name, command, *, stop_with=signal.SIGKILL, **options):
        log = self.enter_context((self.folder / f"{name}.log").open("a"))
        process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True, **options)
        self.callback(self.stop, process, stop_with)
        return process

    @staticmethod
    def stop(process, how=signal.SIGKILL):
        if process.poll() is None:
            os.killpg(process.pid, how)
            process.wait()


class Services(Processes):
    def __init__(self, *, durable=False):
        super().__init__()
        self.durable, self.postgres_port, self.redis_port = durable, str(free_port()), str(free_port())
        self.urls = {
            "DATABASE_URL": f"postgres://postgres@127.0.0.1:{self.postgres_port}/postgres",
            "REDIS_URL": f"redis://127.0.0.1:{self.redis_port}/0",
        }
        with self.starting():
            self.create_cluster()
            self.start_postgres()
            self.start_redis()

    def create_cluster(self):
        initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=shutil.which("initdb"))
        self.programs = Path(initdb).parent
        # Postgres refuses to run as root.
        self.as_postgres = {"cwd": self.folder} | ({"user": "postgres"} if os.geteuid() == 0 else {})
        command = [initdb, "--no-sync", "--auth=trust", "--username=postgres", "--locale=C.UTF-8", "cluster"]
        subprocess.run(command, check=True, capture_output=True, **self.as_postgres)

    def start_postgres(self):
        command = [self.programs / "postgres", "-D", "cluster", "-p", self.postgres_port, "-k", self.folder]
        command += ["-c", "shared_preload_libraries=pg_stat_statements" if self.durable else "fsync=off"]
        self.postgres = self.spawn("postgres", command, stop_with=signal.SIGINT, **self.as_postgres)
        ready = [self.programs / "pg_isready", "--quiet", "--host=127.0.0.1", f"--port={self.postgres_port}"]
        wait_for(lambda: subprocess.call(ready) == 0, seconds=60)

    def start_redis(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", self.redis_port, "--save", ""]
        self.redis = self.spawn("redis", command, cwd=self.folder)
        wait_for(lambda: socket.create_connection(("127.0.0.1", int(self.redis_port))).close() or True)


if __name__ == "__main__":
    with Services() as services:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | services.urls))
