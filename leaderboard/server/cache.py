"""The cache that a site's processes share. While it is out of reach, each uses its own memory instead."""

import logging
import time
from collections.abc import Callable
from typing import Any

from django.core.cache import BaseCache, caches
from django.core.cache.backends.filebased import FileBasedCache

from leaderboard.server import data_dir

# After a failure the shared cache is left alone for this long, so that requests do not each wait for it.
REST_SECONDS = 5

log = logging.getLogger(__name__)


class FolderCache(FileBasedCache):
    """Django's reads and then writes, so that two processes could both add a key, or lose a count."""

    def add(self, *arguments: Any, **options: Any) -> bool:
        with data_dir.locked("cache"):
            return super().add(*arguments, **options)

    def incr(self, *arguments: Any, **options: Any) -> int:
        with data_dir.locked("cache"):
            return super().incr(*arguments, **options)


def _list_failures() -> tuple[type[Exception], ...]:
    from redis import RedisError  # A site on one machine is spared its memory.

    return OSError, RedisError


def _with_fallback(method: str) -> Callable[..., Any]:
    def call(self: BaseCache, *arguments: Any, **options: Any) -> Any:
        if time.monotonic() >= FallbackCache.rests_until:
            try:
                return getattr(caches["shared"], method)(*arguments, **options)
            except _list_failures() as error:
                FallbackCache.rests_until = time.monotonic() + REST_SECONDS
                log.warning("The shared cache is out of reach: %s", error)
        return getattr(caches["fallback"], method)(*arguments, **options)

    return call


class FallbackCache(BaseCache):
    """A fallback rather than no cache at all: rate limits go on working, and their locks can be had."""

    rests_until = 0.0

    def __init__(self, location: str, params: dict[str, Any]) -> None:
        super().__init__(params)

    add = _with_fallback("add")
    get = _with_fallback("get")
    set = _with_fallback("set")
    touch = _with_fallback("touch")
    incr = _with_fallback("incr")
    delete = _with_fallback("delete")
    clear = _with_fallback("clear")
