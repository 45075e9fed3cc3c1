"""Finds work that is due in the database, so that a lost task or a dead worker only delays it."""

import math
from contextlib import suppress

from django.conf import settings
from redis import RedisError

from orders.common.cache import shared_cache
from support_bot.channels.sending import collect_answers
from support_bot.chat.drafts import collect_drafts_for_the_page
from support_bot.chat.handoff import requeue_unattended
from support_bot.chat.pausing import stop_answers_under_way
from support_bot.chat.proposals import expire_proposals
from support_bot.chat.runs import overdue_runs
from support_bot.chat.withdrawing import withdraw_ended_links
from support_bot.desk.snoozing import wake_due
from support_bot.lib.broker import enqueue


def sweep() -> None:
    stop_answers_under_way()
    expire_proposals()
    withdraw_ended_links()
    wake_due()
    requeue_unattended()
    with suppress(RedisError):  # Finished answers need no Redis to go out.
        enqueue_overdue_runs()
    collect_answers()
    collect_drafts_for_the_page()


def enqueue_overdue_runs() -> None:
    for pk, attempt in overdue_runs().values_list("pk", "attempt"):
        # Under a backlog the task is still in the queue. If Redis loses the queue, it loses this mark with it.
        if shared_cache().add(f"swept:{pk}:{attempt}", True, math.ceil(settings.SUPPORT_LEASE_SECONDS)):
            enqueue("answer", pk)
