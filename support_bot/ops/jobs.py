"""Everything that a worker does by the clock. Several workers can run each of these at once."""

from functools import partial

from django.conf import settings

from orders.common.periodic import Job
from orders.outbox.holding import release_unblocked
from orders.outbox.threads import Senders
from orders.shops import connected_shop
from orders.shops.new_settings import notice_new_settings
from orders.shops.sync import sync_if_due
from support_bot.channels.email.mailbox import SECONDS_BETWEEN_LOOKS, MailboxReader
from support_bot.chat.stock_mail import queue_stock_mail
from support_bot.lib.broker import enqueue
from support_bot.ops.health import SECONDS_BETWEEN_BEATS
from support_bot.ops.sweeper import sweep

HOUR = 3600

mailbox = MailboxReader()

JOBS = [
    Job("sweeper", sweep, pause_seconds=min(settings.SUPPORT_LEASE_SECONDS, 2)),
    Job("outbox", Senders().send_due, pause_seconds=0.5),
    Job("held outbox entries", release_unblocked, pause_seconds=30),
    Job("sync", sync_if_due, pause_seconds=3, is_needed=connected_shop),
    Job("shop's settings", lambda: notice_new_settings(connected_shop()), pause_seconds=2, is_needed=connected_shop),
    Job("mailbox", mailbox.look, SECONDS_BETWEEN_LOOKS, is_needed=mailbox.is_needed),
    Job("stock alerts", queue_stock_mail, pause_seconds=5),
    # These go through the broker, so a heartbeat shows that the whole way to a reply is open.
    Job("heartbeat", partial(enqueue, "beat"), pause_seconds=SECONDS_BETWEEN_BEATS),
    Job("tidying", partial(enqueue, "tidy"), pause_seconds=HOUR),
    Job("help pages", partial(enqueue, "refresh_articles"), pause_seconds=HOUR),
]
