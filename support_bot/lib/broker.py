import logging

from celery import current_app

logger = logging.getLogger(__name__)


def enqueue(task: str, *args: object, countdown: float | None = None) -> None:
    """Prompt a worker. The work itself is in the database, so a lost task is only a delay."""
    try:
        current_app.send_task(f"support_bot.tasks.{task}", args, countdown=countdown, ignore_result=True)
    except Exception as error:  # Not only network errors: a transport can also fail to load, or refuse a password.
        logger.warning("The broker is unreachable, so %s waits for the sweeper: %r", task, error)
