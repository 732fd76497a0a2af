"""Fields for an instant: a date with a time of day, and its time zone."""

import re
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from leaderboard.models import time_zones
from leaderboard.models.time_zones import ANYWHERE_ON_EARTH
from leaderboard.services.errors import UserError


class ZoneField(forms.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(label="Time zone", choices=self._list_choices, initial=ANYWHERE_ON_EARTH, **options)

    @staticmethod
    def _list_choices() -> list[Any]:
        """By city within each region, so that typing a city's first letters finds it."""
        regions = groupby(time_zones.list_places(), lambda name: name.partition("/")[0])
        places = [
            (region, sorted(((n, n.rpartition("/")[2].replace("_", " ")) for n in names), key=lambda c: c[1]))
            for region, names in regions
        ]
        return [(ANYWHERE_ON_EARTH, "Anywhere on Earth (UTC-12:00)"), ("UTC", "UTC"), *places]

    def offer(self, name: str) -> None:
        """A bundle may state any offset, and the form must not swap it for another."""
        if not self.valid_value(name):
            self.choices = [(name, name), *self._list_choices()]


class ClockField(forms.CharField):
    """A date with a time of day, in the zone that another field gives."""

    def __init__(self, **options: Any) -> None:
        super().__init__(widget=forms.TextInput({"type": "datetime-local"}), required=False, **options)

    def clean(self, value: Any) -> datetime | None:
        if not (text := super().clean(value)):
            return None
        if re.fullmatch(r"(19|2\d)\d\d-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?", text):
            try:
                return datetime.fromisoformat(text)
            except ValueError:
                pass
        raise ValidationError("Give a date and a time of day, such as 2027-03-14 23:59.")


def clock(instant: datetime | None, time_zone: str) -> str:
    return f"{instant.astimezone(time_zones.get_zone(time_zone)):%Y-%m-%dT%H:%M}" if instant else ""


def instant(typed: datetime | None, time_zone: str, before: datetime | None = None) -> datetime | None:
    """The form shows no seconds, so those of `before` are kept. 23:59 means the end of the day."""
    if typed is None:
        return None
    if before and not typed.second and clock(before, time_zone) == f"{typed:%Y-%m-%dT%H:%M}":
        return before.astimezone(UTC)
    try:
        return time_zones.localize(
            typed.replace(second=59) if f"{typed:%T}" == "23:59:00" else typed, time_zone
        )
    except ValueError as error:
        raise UserError(str(error)) from error
