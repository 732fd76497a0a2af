"""The network side of the web server.

Requests are received, and answers sent, on an event loop. Django gets a thread only for the time in
between, so slow clients hold none. Its own ASGI handler would take in a body of any size before looking at
it, and open a database connection for each request.
"""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from asgiref.wsgi import WsgiToAsgiInstance
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.core.handlers.wsgi import WSGIRequest
from django.db import close_old_connections
from django.utils import timezone

from leaderboard import middleware, wsgi

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

IN_MEMORY_BYTES = 2**19
# Many clients read no answer until they have sent everything, so a refused upload may go on for this long.
DISCARD_SECONDS = 120
# One process may have accepted all the open connections. Closing one now and then lets an idler one take it.
REBALANCE_EVERY = 50

_threads = ThreadPoolExecutor(8)
_answers = itertools.count(1)


async def application(scope: Message, receive: Receive, send: Send) -> None:
    if scope["type"] != "http":
        return
    loop = asyncio.get_running_loop()
    with SpooledTemporaryFile(IN_MEMORY_BYTES) as body, SpooledTemporaryFile(IN_MEMORY_BYTES) as answer:
        environ = _environ(scope, body)
        size = int(environ.get("CONTENT_LENGTH") or 0)
        limit = settings.MAX_ENTRY_BYTES
        if size > limit or environ.pop("HTTP_TRANSFER_ENCODING", None):
            limit = await loop.run_in_executor(_threads, _senders_limit, environ)
        limit += middleware.FORM_BYTES
        if size <= limit:
            try:
                size = await _take_in(receive, body, limit)
            except ConnectionAbortedError:
                return
        # The guard refuses by this length.
        environ["CONTENT_LENGTH"] = str(size)
        environ[middleware.RECEIVED] = timezone.now()
        body.seek(0)
        if size > limit:
            body.truncate(0)
        start = await loop.run_in_executor(_threads, _respond, environ, answer)
        if size > limit or next(_answers) % REBALANCE_EVERY == 0:
            start["headers"].append((b"Connection", b"close"))
        await send(start)
        await _send_out(send, answer)
    if size > limit:
        await _discard(receive)


def _environ(scope: Message, body: IO[bytes]) -> dict[str, Any]:
    adapter = WsgiToAsgiInstance(None, duplicate_header_limit=0)
    adapter.scope = scope
    return adapter.build_environ(scope, body)


def _senders_limit(environ: dict[str, Any]) -> int:
    close_old_connections()
    request = WSGIRequest(dict(environ))
    request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    request.user = get_user(request)
    return middleware.upload_limit(request)


async def _take_in(receive: Receive, body: IO[bytes], limit: int) -> int:
    """Stop at the end of the body, or as soon as it has passed the limit."""
    size, more = 0, True
    while more and size <= limit:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ConnectionAbortedError
        size += body.write(message.get("body", b""))
        more = message.get("more_body", False)
    return size


def _respond(environ: dict[str, Any], answer: IO[bytes]) -> Message:
    start: Message = {"type": "http.response.start"}

    def start_response(status: str, headers: list[tuple[str, str]], exc_info: object = None) -> Any:
        start["status"] = int(status[:3])
        start["headers"] = [
            (name.encode("latin1"), value.strip().encode("latin1")) for name, value in headers
        ]

    response = wsgi.application(environ, start_response)
    try:
        for chunk in response if environ["REQUEST_METHOD"] != "HEAD" else ():
            answer.write(chunk)
    finally:
        response.close()
    return start


async def _send_out(send: Send, answer: IO[bytes]) -> None:
    size = answer.tell()
    answer.seek(0)
    more = True
    while more:
        chunk = answer.read(IN_MEMORY_BYTES)
        more = answer.tell() < size
        await send({"type": "http.response.body", "body": chunk, "more_body": more})


async def _discard(receive: Receive) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(DISCARD_SECONDS):
            while (await receive()).get("more_body"):
                pass
