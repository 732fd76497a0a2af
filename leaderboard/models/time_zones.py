"""The zones in which organizers state dates. A row stores a zone's name."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django.db import models

ANYWHERE_ON_EARTH = "AoE"
_FIXED = {ANYWHERE_ON_EARTH: timezone(timedelta(hours=-12)), "UTC": UTC}
_OFFSET = re.compile(r"UTC([+-]([01]\d|2[0-3]):[0-5]\d)")
_REGIONS = ("Africa", "America", "Antarctica", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")


def time_zone_field() -> Any:
    """Such as "Europe/Berlin", "AoE", "UTC" or, for an instant that came without a place, "UTC+05:30"."""
    return models.CharField(max_length=50, default="UTC")


@cache
def list_places() -> list[str]:
    return sorted(name for name in available_timezones() if name.partition("/")[0] in _REGIONS)


@cache
def _index_names() -> dict[str, str]:
    return {name.upper(): name for name in [*_FIXED, *list_places()]}


def find_name(typed: str) -> str | None:
    """The name of a zone, whatever its letter case."""
    wanted = typed.strip().replace(" ", "_").upper()
    return wanted if _OFFSET.fullmatch(wanted) else _index_names().get(wanted)


def get_zone(name: str) -> tzinfo:
    if offset := _OFFSET.fullmatch(name):
        return datetime.strptime(offset[1], "%z").tzinfo or UTC
    return _FIXED.get(name) or ZoneInfo(name)


def name_offset(when: datetime) -> str:
    """The name of the fixed zone that has this instant's offset."""
    zone = timezone(timedelta(minutes=(when.utcoffset() or timedelta()) // timedelta(minutes=1)))
    return next((name for name, fixed in _FIXED.items() if fixed == zone), str(zone))


def localize(clock: datetime, name: str) -> datetime:
    """The instant at which the zone's clocks show this time. Raises ValueError unless there is just one."""
    stated = clock.replace(tzinfo=get_zone(name))
    first, second = (stated.replace(fold=fold).astimezone(UTC) for fold in (0, 1))
    if first != second:
        what = "show it twice, as summer time ends" if first < second else "skip it, as summer time starts"
        raise ValueError(f"Choose another time than {clock:%H:%M} on that day: clocks in {name} {what}.")
    return first


def format_utc(when: datetime) -> str:
    """For messages and the log, where no zone was stated."""
    return f"{when.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def describe(when: datetime, name: str) -> str:
    """A place comes with its offset on that day, since abbreviations such as CST name several zones."""
    stated = when.astimezone(get_zone(name))
    if "/" in name:
        name = (
            f"{name.rpartition('/')[2].replace('_', ' ')} time, {timezone(stated.utcoffset() or timedelta())}"
        )
    return f"{stated.day} {stated:%b %Y, %H:%M} {name}"
