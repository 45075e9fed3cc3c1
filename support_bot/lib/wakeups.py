"""Lets a request wait until another process has news for it. Only a short cut: without it, polls simply repeat."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from uuid import UUID

import redis
from django.conf import settings
from redis.backoff import NoBackoff
from redis.retry import Retry

CHANNEL = "support-bot:wake"


@cache
def redis_client() -> redis.Redis:
    options = {"socket_connect_timeout": 0.5, "socket_timeout": 0.5, "retry": Retry(NoBackoff(), 0)}
    return redis.Redis.from_url(settings.REDIS_URL, **options)


def wake(conversation_id: UUID) -> None:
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
            if may_wait := self.is_listening and len(self.waiting) < settings.SUPPORT_WEB_THREADS * 3 // 4:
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
                    if message := channel.get_message(timeout=10):
                        self.wake(message["data"].decode())
            self.is_listening = False
            time.sleep(1)


CREATING = threading.Lock()
make_waiters = cache(Waiters)


def waiters() -> Waiters:
    """Made on first use, as its thread would not survive gunicorn's fork."""
    with CREATING:
        return make_waiters()
