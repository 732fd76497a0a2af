"""The network side of the web server.

Requests are received, and answers sent, on an event loop. Django gets a thread only for the time in
between, so slow clients hold none. Its own ASGI handler would take in a body of any size before looking at
it, and open a database connection for each request.
"""

import asyncio
import io
import itertools
import logging
import sys
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any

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
NO_ANSWER = b"The site cannot send this just now. Its disk may be full. Please try again later."

log = logging.getLogger(__name__)
_threads = ThreadPoolExecutor(8)
_answers = itertools.count(1)


async def application(scope: Message, receive: Receive, send: Send) -> None:
    if scope["type"] != "http":
        return
    loop = asyncio.get_running_loop()
    with _spool() as body, _spool() as answer:
        environ = _environ(scope, body)
        size = int(environ.get("CONTENT_LENGTH") or 0)
        limit = settings.MAX_ENTRY_BYTES
        if size > limit or environ.pop("HTTP_TRANSFER_ENCODING", None):
            limit = await loop.run_in_executor(_threads, _senders_limit, environ)
        limit += middleware.FORM_BYTES
        taken = False
        if size <= limit:
            try:
                size = await _take_in(receive, body, limit)
                taken = size <= limit
            except ConnectionAbortedError:
                return
            except OSError as error:
                environ[middleware.NO_ROOM] = error
        if not taken:
            environ["wsgi.input"] = io.BytesIO()
        # RequestLimitMiddleware refuses by this length.
        environ["CONTENT_LENGTH"] = str(size)
        environ[middleware.RECEIVED] = timezone.now()
        start, content = await loop.run_in_executor(_threads, _respond, environ, answer)
        if not taken or next(_answers) % REBALANCE_EVERY == 0:
            start["headers"].append((b"Connection", b"close"))
        await send(start)
        await _send_out(send, content)
    if not taken:
        await _discard(receive)


@contextmanager
def _spool() -> Iterator[IO[bytes]]:
    spool = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
    try:
        yield spool
    finally:
        with suppress(OSError):  # Closing tries once more to write what a full disk has refused.
            spool.close()


def _environ(scope: Message, body: IO[bytes]) -> dict[str, Any]:
    host, port = scope["server"]
    environ = {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": scope["path"].encode().decode("latin1"),
        "QUERY_STRING": scope["query_string"].decode("latin1"),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.input": body,
        "wsgi.errors": sys.stderr,
    }
    for name, value in scope["headers"]:
        if b"_" not in name:  # X_Forwarded_For would otherwise pass for the proxy's header.
            key = name.decode("latin1").upper().replace("-", "_")
            key = key if key in ("CONTENT_LENGTH", "CONTENT_TYPE") else f"HTTP_{key}"
            environ[key] = ",".join(filter(None, [environ.get(key), value.decode("latin1")]))
    return environ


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
    body.seek(0)
    return size


def _respond(environ: dict[str, Any], answer: IO[bytes]) -> tuple[Message, IO[bytes]]:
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
        answer.flush()
    except OSError:
        log.exception("An answer could not be read, or found no room")
        start_response("503", [("Content-Type", "text/plain"), ("Content-Length", str(len(NO_ANSWER)))])
        answer = io.BytesIO()
        answer.write(NO_ANSWER)
    finally:
        response.close()
    return start, answer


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
