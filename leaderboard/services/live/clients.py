"""Connections to a team's server, over HTTP or a WebSocket, bounded in time and size."""

import http.client
import socket
import ssl
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any

import msgspec
from django.conf import settings
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.frames import CloseCode
from websockets.sync.client import connect

from leaderboard.services.live import url_guard
from leaderboard.services.live.engine import MAX_ANSWER_BYTES

Request = Mapping[str, Any]

MAX_ADDRESSES = 3
CONNECT_SECONDS = 10
SPARE_MESSAGE = "Your server sent a message that answers no request. Send one reply to each."
TOO_LARGE = f"The reply is over the limit of {MAX_ANSWER_BYTES // 1024} KB."


class Fault(Exception):
    """A call went wrong. The message is written for the team; the cause's text is for organizers."""


@cache
def tls() -> ssl.SSLContext:
    return ssl.create_default_context()


class TeamClient(ABC):
    """It makes its own socket, to an address that was checked, so no proxy or redirect can lead elsewhere."""

    keeps_state = False
    """Whether the server knows a session only from the turns that came over this connection."""

    def __init__(self, url: str) -> None:
        self.endpoint = url_guard.Endpoint.parse(url)
        self._resources = ExitStack()
        self._raw_socket: socket.socket | None = None

    @property
    def is_connected(self) -> bool:
        return self._raw_socket is not None

    def connect(self) -> None:
        raw = self._resources.enter_context(self._open_socket())
        raw.settimeout(None)
        raw.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # TLS takes the socket over. This copy can still shut it down from another thread.
        self._raw_socket = self._resources.enter_context(raw.dup())
        with self._time_limit():
            self._handshake(raw)

    def ask(self, request: Request) -> bytes:
        with self._time_limit():
            return self._exchange(request)

    def close(self) -> None:
        self._raw_socket = None
        self._resources.close()

    @abstractmethod
    def _handshake(self, raw: socket.socket) -> None: ...

    @abstractmethod
    def _exchange(self, request: Request) -> bytes: ...

    def _open_socket(self) -> socket.socket:
        failure = None
        for address in url_guard.resolve(self.endpoint.host)[:MAX_ADDRESSES]:
            try:
                seconds = min(CONNECT_SECONDS, settings.LIVE_SECONDS)
                return socket.create_connection((address, self.endpoint.port), seconds)
            except OSError as error:
                failure = error
        raise Fault("Your server could not be reached.") from failure

    @contextmanager
    def _time_limit(self) -> Iterator[None]:
        """A socket's own time-out starts anew with every byte, so a timer shuts it down instead."""
        raw, late = self._raw_socket, threading.Event()
        assert raw is not None

        def shut_down() -> None:
            late.set()
            with suppress(OSError):
                raw.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(settings.LIVE_SECONDS, shut_down)
        timer.daemon = True
        timer.start()
        try:
            yield
        except (OSError, EOFError, ValueError, http.client.HTTPException, WebSocketException) as error:
            if not late.is_set():
                raise Fault(_describe(error)) from error
        finally:
            timer.cancel()
        if late.is_set():
            raise Fault(f"Your server sent no complete reply within {settings.LIVE_SECONDS:g} s.")


def _describe(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return "Your server's TLS certificate is not valid for its name, or is not from a known authority."
    if isinstance(error, ssl.SSLError):
        return "TLS failed. Check that your server speaks it on this port."
    if isinstance(error, ConnectionClosed) and error.sent and error.sent.code == CloseCode.MESSAGE_TOO_BIG:
        return TOO_LARGE
    if isinstance(error, OSError | EOFError | ConnectionClosed | http.client.IncompleteRead):
        return "The connection was lost before the reply was complete."
    return (
        "Your server did not speak the protocol of its address. Check the path; redirects are not followed."
    )


class HttpClient(TeamClient):
    def _handshake(self, raw: socket.socket) -> None:
        endpoint = self.endpoint
        self._http = http.client.HTTPConnection(endpoint.host, endpoint.port)
        self._http.auto_open = 0  # It would look the name up again.
        self._resources.callback(self._http.close)
        self._http.sock = tls().wrap_socket(raw, server_hostname=endpoint.host) if endpoint.secure else raw

    def _exchange(self, request: Request) -> bytes:
        headers = {
            "Host": self.endpoint.authority,
            "Content-Type": "application/json",
            "User-Agent": "Goldboard",
        }
        self._http.request("POST", self.endpoint.target, msgspec.json.encode(request), headers)
        if hasattr(socket, "TCP_QUICKACK"):
            # Simple servers hold the body back until the headers are acknowledged, which would take 40 ms.
            self._http.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        with self._http.getresponse() as response:
            if response.status // 100 != 2:
                redirect = " Redirects are not followed." if response.status // 100 == 3 else ""
                raise Fault(f"Your server answered with status {response.status}.{redirect}")
            # Into a buffer, since `read` has no limit where a chunk claims a negative size.
            buffer = bytearray(MAX_ANSWER_BYTES + 1)
            body = bytes(buffer[: response.readinto(buffer)])
            if len(body) > MAX_ANSWER_BYTES:
                raise Fault(TOO_LARGE)
            if response.length:
                raise http.client.IncompleteRead(body)
        if response.will_close:
            self.close()
        return body


class WebSocketClient(TeamClient):
    keeps_state = True

    def __init__(self, url: str, write_message: Callable[[Request], str | None]) -> None:
        """A request for which `write_message` gives None is not sent."""
        super().__init__(url)
        self._write_message = write_message
        self._last_reply = b""

    def _handshake(self, raw: socket.socket) -> None:
        # Given a socket, the library uses no proxy and follows no redirect.
        opening = connect(
            self.endpoint.url,
            sock=raw,
            ssl=tls() if self.endpoint.secure else None,
            proxy=None,
            compression=None,
            max_size=MAX_ANSWER_BYTES,
            open_timeout=None,
            ping_interval=None,
            close_timeout=0.2,
            user_agent_header="Goldboard",
        )
        self._socket = self._resources.enter_context(opening)

    def _exchange(self, request: Request) -> bytes:
        # Replies carry no id, so a spare one would be taken for the answer to this turn.
        with suppress(TimeoutError):
            self._socket.recv(0)
            raise Fault(SPARE_MESSAGE)
        message = self._write_message(request)
        if message is None:
            return b""
        self._socket.send(message)
        reply = self._socket.recv(decode=False)
        # A reply that names its turn cannot be the answer to two.
        if reply == self._last_reply and b'"utter_index"' in reply:
            raise Fault(SPARE_MESSAGE)
        self._last_reply = reply
        return reply
