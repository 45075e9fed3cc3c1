"""The cache, which holds only what can be lost at any moment."""

from functools import cache

from django.core.cache import BaseCache, caches


@cache
def shared_cache() -> BaseCache:
    """Django's `cache` is one for each thread. Each opens a connection, which stays open after the thread has ended."""
    return caches.create_connection("default")
