"""The data folder, which holds all that a one-machine site stores."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def user_folder(name: str) -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / name


def data_folder() -> Path:
    folder = Path(os.environ.get("GOLDBOARD_DATA") or user_folder("goldboard")).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@contextmanager
def locked(name: str, how: int = fcntl.LOCK_EX) -> Iterator[None]:
    """Keep other processes that share the folder out of this step."""
    with open(data_folder() / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, how)
        yield


def secret_key() -> str:
    path = data_folder() / "secret-key"
    with locked("secret-key"):
        if not path.exists() or not path.read_text():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(48))
        return path.read_text()


def replace_secret_key(key: str) -> None:
    with locked("secret-key"):
        (data_folder() / "secret-key").write_text(key)


def served_url() -> str:
    """Where `goldboard serve` last listened, for the links that other commands print."""
    path = data_folder() / "url"
    return path.read_text() if path.exists() else "http://127.0.0.1:8000"


def remember_url(url: str) -> None:
    (data_folder() / "url").write_text(url)
