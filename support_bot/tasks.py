from celery import Task
from django.contrib.sessions.backends.db import SessionStore

from config import celery_app
from config.database import release_connection
from orders import outbox
from support_bot import health
from support_bot.answering import work_on
from support_bot.codes import CODE_MAIL, forget_old_codes
from support_bot.figures import refresh_figures
from support_bot.limits import forget_ended_windows
from support_bot.privacy import enforce_retention


class DatabaseTask(Task):
    def after_return(self, *outcome: object) -> None:
        release_connection()


@celery_app.task(base=DatabaseTask)
def answer(run_id: int) -> None:
    work_on(run_id)


@celery_app.task(base=DatabaseTask)
def tidy() -> None:
    refresh_figures()
    enforce_retention()
    forget_ended_windows()
    forget_old_codes()
    outbox.prune()
    SessionStore.clear_expired()


@celery_app.task(base=DatabaseTask)
def beat() -> None:
    health.beat()


# The outbox needs no task. These names stay for programs, and queues, that still use them.


@celery_app.task(base=DatabaseTask)
def notify(notification_id: int) -> None:
    outbox.deliver(notification_id)


@celery_app.task(base=DatabaseTask)
def deliver_webhook(webhook_id: int) -> None:
    outbox.deliver(webhook_id)


@celery_app.task(base=DatabaseTask)
def mail_code(code_id: str) -> None:
    for delivery in CODE_MAIL.pending(code_id):
        outbox.deliver(delivery.pk)
