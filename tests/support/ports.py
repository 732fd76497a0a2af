"""Loopback ports that stay free until a test's server takes them."""

import fcntl
import os
import socket
import tempfile
from contextlib import suppress

# Below those that the system gives to outgoing connections, any of which could take a port before its server.
_PORTS = iter(range(20_000, 32_768))
# Each process locks the byte at a port's number, and keeps it until it ends.
_LOCKS = os.open(f"{tempfile.gettempdir()}/goldboard-test-ports-{os.getuid()}", os.O_CREAT | os.O_WRONLY)


def free_port():
    for port in _PORTS:
        with suppress(OSError):
            fcntl.lockf(_LOCKS, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, port)
            socket.create_server(("127.0.0.1", port)).close()
            return port
    raise RuntimeError("No port is free.")
