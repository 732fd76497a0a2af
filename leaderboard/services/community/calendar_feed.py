"""The timeline as an iCalendar feed."""

import re
from datetime import UTC, timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse
from django.utils import timezone

from leaderboard.models import Challenge, time_zones
from leaderboard.services.community import timeline

REFRESH = timedelta(hours=6)


def write(challenge: Challenge) -> bytes:
    """The same for everyone: a calendar program does not log in."""
    import icalendar  # Here, since few processes need it.

    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//Goldboard//Timeline//EN")
    calendar.add("version", "2.0")
    for name in ("name", "x-wr-calname"):  # The library escapes no property that it does not know.
        calendar.add(name, icalendar.vText(_flatten(challenge.title)))
    calendar.add("refresh-interval", REFRESH, parameters={"VALUE": "DURATION"})
    for each in timeline.list_events(challenge):
        event = icalendar.Event()
        event.add("uid", f"{each.id}@{urlsplit(settings.PUBLIC_URL).hostname}")
        event.add("dtstamp", timezone.now())
        event.add("summary", _flatten(f"{challenge.title}: {each.title}"))
        event.add("url", settings.PUBLIC_URL + reverse("timeline", args=[challenge.slug]))
        event.add("transp", "TRANSPARENT")
        event.add("dtstart", each.day or each.at.astimezone(UTC))
        if not each.day:
            event.add("description", time_zones.describe(each.at, each.time_zone))
        calendar.add_component(event)
    return calendar.to_ical()


def _flatten(title: str) -> str:
    """A bundle's title may have control characters, which the format forbids."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", title).split())
