"""Log lines as JSON, with nothing in them that came from a file, an address or a secret.

An exception's text may quote labels, and a path may be a login link or an invitation. So an exception is
shown as its type and place, a request as its route, and other libraries' messages without their text values.
"""

import json
import logging
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from numbers import Number
from typing import Any

FRAMES = 12
LEFT_OUT = "..."


def route(request: object) -> str | None:
    """The pattern that a request matched, such as entries/<entry>/."""
    return getattr(getattr(request, "resolver_match", None), "route", None)


def _message(record: logging.LogRecord) -> str:
    own = record.name.startswith("leaderboard.")

    def shown(value: object) -> object:
        if isinstance(value, BaseException):
            return type(value).__name__
        return value if own or isinstance(value, Number) else LEFT_OUT

    text = str(record.msg)
    if record.name == "py.warnings":
        return ": ".join(record.getMessage().split(": ")[:2])  # The place and the category.
    if isinstance(record.args, Mapping):
        return text % {name: shown(value) for name, value in record.args.items()}
    if record.args:
        return text % tuple(map(shown, record.args))
    # This may have been put together from an exception before it was logged.
    return text if own or not record.exc_info else LEFT_OUT


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "pid": record.process,
            "message": _message(record),
            **getattr(record, "fields", {}),
        }
        if pattern := route(getattr(record, "request", None)):
            line["route"] = pattern
        if record.exc_info and (error := record.exc_info[1]):
            frames = list(traceback.walk_tb(error.__traceback__))[-FRAMES:]
            line["error"] = type(error).__name__
            line["stack"] = [f"{frame.f_globals.get('__name__')}:{number}" for frame, number in frames]
        return json.dumps(line)


@contextmanager
def logged_failure(step: str) -> Iterator[None]:
    """Log a failure of this step, and go on with the next."""
    try:
        yield
    except Exception:
        logging.getLogger(__name__).exception("%s failed", step)
