"""How the web server and the worker are started."""

import gc
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from celery import current_app
from django.conf import settings
from django.core.management.base import CommandError
from django.core.servers.basehttp import get_internal_wsgi_application
from django.db import OperationalError, connection
from django.urls import get_resolver
from django.utils.translation import gettext as _
from gunicorn.app.base import BaseApplication

from orders.common.periodic import Clock, start_thread
from support_bot.llm import configured_models
from support_bot.ops.following import follow_the_owner
from support_bot.ops.idle_transactions import limit_idle_transactions
from support_bot.ops.jobs import JOBS
from support_bot.ops.schema import is_migrated

WORKER_OPTIONS = {"without_heartbeat": True, "without_mingle": True, "without_gossip": True}


def require_production_settings() -> None:
    missing = [name for name in ("DATABASE_URL", "REDIS_URL", "SECRET_KEY") if not os.environ.get(name)]
    if missing:
        message = _("Set %(names)s first. To try the product with no services, run the demo command.")
        raise CommandError(message % {"names": ", ".join(missing)})


def require_migrations() -> None:
    try:
        up_to_date = is_migrated()
    except OperationalError as error:
        message = _(
            "The database gave no connection (%(error)s). Check DATABASE_URL, and that Postgres allows "
            "SUPPORT_DATABASE_CONNECTIONS connections for each web and worker process."
        )
        raise CommandError(message % {"error": error}) from None
    if not up_to_date:
        raise CommandError(_("The database is not up to date. Run the migrate command first."))


def keep_the_pool_full() -> None:
    """A pool that grows on demand would open its connections at the busiest moment."""
    # A pool's options are read only when it opens, and its threads and sockets would not survive a fork.
    connection.close()
    pool_options = settings.DATABASES["default"]["OPTIONS"].get("pool")
    if pool_options:
        connection.close_pool()  # type: ignore[attr-defined]
        pool_options["min_size"] = pool_options["max_size"]


def freeze_loaded_objects() -> None:
    """What has been loaded by now is never garbage, and looking through it again would stall every thread."""
    gc.freeze()


def spare_needless_switches() -> None:
    """A thread that wakes must wait for Python's lock anyway, so Linux need not stop the one that holds it."""
    with suppress(AttributeError, OSError):  # Other systems and some sandboxes have no such policy.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def open_pool() -> None:
    """It fills in the background, so a database that is away does not hold up the start."""
    pool = getattr(connection, "pool", None)
    if pool:
        pool.open()


class WebServer(BaseApplication):
    def __init__(self, *, host: str, port: int, processes: int, on_start: Callable[[], object] = lambda: None) -> None:
        self.options = {
            "bind": f"{host}:{port}",
            "workers": processes,
            "threads": settings.SUPPORT_WEB_THREADS,
            "worker_class": "gthread",
            "preload_app": True,
            "graceful_timeout": 5,
            # Longer than a proxy's idle time, or it may send a request down a connection that we are closing.
            "keepalive": 130,
            "control_socket_disable": True,
            "loglevel": "warning",
            "post_fork": lambda server, worker: open_pool(),
            "post_worker_init": lambda worker: on_start(),
        }
        spare_needless_switches()
        keep_the_pool_full()
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        get_resolver().check()  # Imports every view now, not during the first customer's request.
        application = get_internal_wsgi_application()
        freeze_loaded_objects()
        return application


def prepare_worker() -> None:
    configured_models()  # Imports the SDK now, not during the first customer's reply.
    current_app.loader.import_default_modules()
    freeze_loaded_objects()
    follow_the_owner()
    start_thread("clock", Clock(JOBS).keep_ticking)


def start_worker_thread() -> None:
    """The same tasks on the same kind of worker as in production, inside this process."""
    worker = current_app.WorkController(
        pool_cls="threads", concurrency=settings.SUPPORT_WORKER_THREADS, **WORKER_OPTIONS
    )
    start_thread("worker", worker.start)
    prepare_worker()


def run_worker() -> None:
    spare_needless_switches()
    limit_idle_transactions()
    keep_the_pool_full()
    prepare_worker()
    concurrency = settings.SUPPORT_WORKER_THREADS
    current_app.Worker(
        pool_cls="threads", concurrency=concurrency, quiet=True, redirect_stdouts=False, **WORKER_OPTIONS
    ).start()
