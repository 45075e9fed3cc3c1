"""How processes prompt each other through Redis. These are short cuts: without them, work is only later."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from uuid import UUID

import redis
from celery import current_app
from django.conf import settings
from redis.backoff import NoBackoff
from redis.retry import Retry

logger = logging.getLogger(__name__)
CHANNEL = "support-bot:wake"


def enqueue(task: str, *args: object, countdown: float | None = None) -> bool:
    """Prompt a worker, or return False. The work itself is in the database, so a lost task is only a delay."""
    try:
        current_app.send_task(f"support_bot.tasks.{task}", args, countdown=countdown, ignore_result=True)
    except Exception as error:  # Not only network errors: a transport can also fail to load, or refuse a password.
        logger.warning("The broker is unreachable, so %s waits for the sweeper: %r", task, error)
        return False
    return True


@cache
def redis_client() -> redis.Redis:
    options = {"socket_connect_timeout": 0.5, "socket_timeout": 0.5, "retry": Retry(NoBackoff(), 0)}
    return redis.Redis.from_url(settings.REDIS_URL, **options)


def wake(conversation_id: UUID) -> None:
    """Let the polls that wait on this conversation look again."""
    if not settings.REDIS_URL:
        waiters().wake(str(conversation_id))  # With no Redis, the worker is in this process.
        return
    with suppress(redis.RedisError):
        redis_client().publish(CHANNEL, str(conversation_id))


class Waiters:
    """The polls that one web process is holding. A single subscription serves them all."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.waiting: dict[threading.Event, str] = {}
        self.is_listening = not settings.REDIS_URL
        if settings.REDIS_URL:
            threading.Thread(target=self.listen, name="wakeups", daemon=True).start()

    @contextmanager
    def alarm_for(self, conversation_id: UUID) -> Iterator[threading.Event | None]:
        """`None` if no wake-up would come, or if holding one more poll could starve other requests of threads."""
        alarm = threading.Event()
        with self.lock:
            may_wait = self.is_listening and len(self.waiting) < settings.SUPPORT_WEB_THREADS * 3 // 4
            if may_wait:
                self.waiting[alarm] = str(conversation_id)
        try:
            yield alarm if may_wait else None
        finally:
            with self.lock:
                self.waiting.pop(alarm, None)

    def wake(self, conversation_id: str) -> None:
        with self.lock:
            for alarm in [alarm for alarm, awaited in self.waiting.items() if awaited == conversation_id]:
                alarm.set()

    def listen(self) -> None:
        while True:
            with suppress(redis.RedisError, OSError), redis_client().pubsub(ignore_subscribe_messages=True) as channel:
                channel.subscribe(CHANNEL)
                self.is_listening = True
                while True:
                    message = channel.get_message(timeout=10)
                    if message:
                        self.wake(message["data"].decode())
            self.is_listening = False
            time.sleep(1)


CREATING = threading.Lock()
make_waiters = cache(Waiters)


def waiters() -> Waiters:
    """Made on first use, as its thread would not survive gunicorn's fork."""
    with CREATING:
        return make_waiters()
