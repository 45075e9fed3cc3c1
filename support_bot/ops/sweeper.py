"""Finds work that is due in the database, so that a lost task or a dead worker only delays it."""

import logging
import math
import threading
import time

from django.conf import settings
from django.core.cache import cache

from orders.common.database import release_connection, unprepared
from support_bot.channels.sending import collect_answers
from support_bot.chat.handoff import requeue_unattended
from support_bot.chat.proposals import expire_proposals
from support_bot.chat.runs import overdue_runs
from support_bot.chat.withdrawing import withdraw_ended_links
from support_bot.desk.snoozing import wake_due
from support_bot.lib.broker import enqueue
from support_bot.ops.health import SECONDS_BETWEEN_BEATS

logger = logging.getLogger(__name__)
MAX_SECONDS_BETWEEN_SWEEPS = 2
PERIODIC_TASKS = {"beat": SECONDS_BETWEEN_BEATS, "tidy": 3600, "refresh_articles": 3600}


@unprepared()
def sweep() -> None:
    expire_proposals()
    withdraw_ended_links()
    wake_due()
    requeue_unattended()
    for pk, attempt in overdue_runs().values_list("pk", "attempt"):
        # Under a backlog the task is still in the queue. If Redis loses the queue, it loses this mark with it.
        if cache.add(f"swept:{pk}:{attempt}", True, math.ceil(settings.SUPPORT_LEASE_SECONDS)):
            enqueue("answer", pk)
    collect_answers()


def keep_sweeping() -> None:
    due = dict.fromkeys(PERIODIC_TASKS, 0.0)
    while True:
        try:
            for task, seconds in PERIODIC_TASKS.items():
                if time.monotonic() >= due[task]:
                    due[task] = time.monotonic() + seconds
                    enqueue(task)
            sweep()
        except Exception:
            logger.exception("The sweep failed.")
        finally:
            release_connection()
        time.sleep(min(settings.SUPPORT_LEASE_SECONDS, MAX_SECONDS_BETWEEN_SWEEPS))


def start_sweeper() -> None:
    threading.Thread(target=keep_sweeping, name="sweeper", daemon=True).start()
