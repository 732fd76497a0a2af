"""Filters that every template has."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.metadata import version
from typing import Any

import nh3
from django import template
from django.db.models import Exists, OuterRef
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from leaderboard.models import Board, Challenge, Entry, Phase, time_zones
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.challenges import phases
from leaderboard.services.community import questions
from leaderboard.services.results.board_table import BoardRow
from leaderboard.services.results.metrics import MetricInfo, describe_ranking_metric
from scoring.scales import Scale

register = template.Library()
_markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])

DEFAULT_SCALE = Scale()


@register.filter
def markdown(text: str) -> SafeString:
    """A page's title is its only top heading, so an author's own move down to the second level."""
    tokens = _markdown.parse(text)
    for token in tokens:
        token.tag = "h2" if token.tag == "h1" else token.tag
    html = nh3.clean(_markdown.renderer.render(tokens, _markdown.options, {}))
    return mark_safe(html.replace("<pre>", '<pre tabindex="0">'))


@register.filter
def score(value: float | None, metric: MetricInfo | Scale = DEFAULT_SCALE, signed: bool = False) -> str:
    scale = metric if isinstance(metric, Scale) else metric.scale
    return scale.format(value if isinstance(value, int | float) else None, signed=signed).replace("-", "−")


@register.filter
def signed(value: float | None, metric: MetricInfo | Scale = DEFAULT_SCALE) -> str:
    return score(value, metric, signed=True)


register.filter("ranking_metric", describe_ranking_metric)


@register.filter
def instant(when: datetime | None, time_zone: str = "UTC") -> str:
    """In the zone that it was stated in. The page's script adds the reader's own time."""
    if when is None:
        return ""
    offset = when.astimezone(time_zones.get_zone(time_zone)).utcoffset() or timedelta()
    return format_html(
        '<time datetime="{}" data-offset="{}">{}</time>',
        when.astimezone(UTC).isoformat(timespec="seconds"),
        offset // timedelta(minutes=1),
        time_zones.describe(when, time_zone),
    )


@register.filter
def utc(when: datetime) -> str:
    """For records, which need not show the reader's own time."""
    return time_zones.describe(when, "UTC")


@register.filter
def get(mapping: Mapping[Any, Any], key: Any) -> Any:
    return mapping.get(key)


@register.simple_tag
def board_url(board: Board, view: str, *args: object) -> str:
    return board.url(view, *args)


@register.simple_tag
@cache
def plotly_url() -> str:
    return reverse("plotly", args=[version("plotly")])


@register.filter
def team_name(row: BoardRow) -> str:
    """With a baseline's badge. Where the name would only repeat the badge, the badge stands for it."""
    if not row.baseline:
        return row.team
    return format_html('{} <span class="badge">Baseline</span>', "" if row.team == "Baseline" else row.team)


@register.filter
def return_path(request: HttpRequest | str) -> str:
    """Where to go after logging in: this page, unless it is itself about logging in."""
    if isinstance(request, str):  # The page for server errors has no request.
        return "/"
    return request.GET.get("next", "/") if request.path.startswith("/accounts/") else request.get_full_path()


@register.filter
def previous_page(request: HttpRequest | str) -> str:
    """The page of this site that the request came from."""
    if isinstance(request, str):
        return ""
    origin = request.headers.get("Referer", "")
    return origin if url_has_allowed_host_and_scheme(origin, request.get_host()) else ""


@register.filter
def panel_home(request: HttpRequest | str) -> str:
    """For an address in a challenge's panel, the panel's front page."""
    found = None if isinstance(request, str) else re.match(r"/panel/(\w[\w-]*)/.", request.path)
    return reverse("panel-home", args=[found[1]]) if found else ""


@register.filter
def new_answers(viewer: Viewer) -> int:
    return questions.unread(viewer.team).count() if viewer.team else 0


@register.filter
def phase_to_report(challenge: Challenge) -> Phase | None:
    scored = Entry.objects.filter(board__phase=OuterRef("pk")).scored()
    return phases.pick_main(challenge.phases.filter(Exists(scored)))


@register.simple_tag(takes_context=True)
def tab(context: template.Context, link: str, title: str, current: bool = False) -> SafeString:
    """A link in a menu, marked if it leads to this page or the caller says so."""
    current = current or link.partition("?")[0] == context["request"].path
    return format_html(
        '<a href="{}"{}>{}</a>', link, mark_safe(' aria-current="page"' if current else ""), title
    )


@register.filter
def same(one: object, other: object) -> bool:
    return one == other
