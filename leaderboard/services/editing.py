"""Changing a row's settings, and saying for the audit log what changed."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from itertools import count
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils.text import slugify

from leaderboard.models import Announcement, Challenge, Milestone, Page, StoredFile, User
from leaderboard.services import audit
from leaderboard.services.errors import Conflict

Values = Mapping[str, Any]
Changes = dict[str, tuple[Any, Any]]
"""By field: the value before, and after."""

Row = TypeVar("Row", bound=Model)

QUOTED_LENGTH = 200


@transaction.atomic
def save(row: Page | Announcement | Milestone, noun: str, values: Values, by: User | None) -> None:
    """Add the row or change it, where nothing else depends on that."""
    challenge = row.challenge
    challenge.lock()
    if row.pk:
        row = reload(row, values)
        record(challenge, by, f"the {noun} “{row}”", apply(row, values))
    else:
        apply(row, values)
        audit.record(challenge, by, f"Added the {noun} “{row}”")
    row.save()


@transaction.atomic
def delete(row: Page | Announcement | Milestone, noun: str, by: User | None) -> None:
    audit.record(row.challenge, by, f"Deleted the {noun} “{row}”")
    row.delete()


def save_with_files(row: Model) -> None:
    for field in row._meta.concrete_fields:
        if field.related_model is StoredFile and (file := getattr(row, field.name)) and not file.pk:
            file.save()
    row.save()


def reload(row: Row, values: Values) -> Row:
    """The row as it is now, for a caller that holds the lock and is about to set these values.

    A form is checked against the row as its request read it, so this refuses to undo what was saved since.
    """
    fresh = type(row)._default_manager.filter(pk=row.pk).first()
    if fresh is None:
        raise Conflict("Nothing was saved, because someone has just deleted this.")
    if any(getattr(fresh, name) not in (getattr(row, name), value) for name, value in values.items()):
        raise Conflict("Nothing was saved, because someone has just changed this. Save again to see how.")
    return fresh


def apply(row: Model, values: Values) -> Changes:
    """Set the values that differ, without saving."""
    changes = {}
    for name, value in values.items():
        # A browser retypes every line end. Were that a change to the rules, teams would lose their licence.
        if _plain(before := getattr(row, name)) != _plain(value):
            changes[name] = before, value
            setattr(row, name, value)
    return changes


def _plain(value: Any) -> Any:
    return value.strip().splitlines() if isinstance(value, str) else value


def record(challenge: Challenge, by: User | None, what: str, changes: Changes) -> None:
    if changes:
        listed = "; ".join(
            f"{name.replace('_', ' ')} from {_shown(before)} to {_shown(after)}"
            for name, (before, after) in changes.items()
        )
        audit.record(challenge, by, f"Changed {what}: {listed}")


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
    if value in (None, "", [], {}):
        return "none"
    quoted = _quoted(value)
    return quoted if len(quoted) <= QUOTED_LENGTH else f"a text of {len(str(value)):,} characters"


def _quoted(value: Any) -> str:
    """Lists and tables read as the lines that their form field holds."""
    if isinstance(value, dict):
        value = [f"{k} = {' | '.join(v) if isinstance(v, list) else v}" for k, v in value.items()]
    return ", ".join(f"“{each}”" for each in (value if isinstance(value, list) else [value]))


def free_slug(others: QuerySet[Any], values: Values) -> str:
    """The short name that was asked for or, without one, the title's."""
    if wanted := values.get("slug"):
        if others.filter(slug__iexact=wanted).exists():
            raise Conflict(f"The short name “{wanted}” is taken. Choose another.")
        return wanted
    fallback = str(others.model._meta.model_name)
    return make_slug(values["title"], fallback, lambda slug: others.filter(slug__iexact=slug).exists())


def make_slug(title: str, fallback: str, is_taken: Callable[[str], bool]) -> str:
    stem = slugify(title)[:40].strip("-_") or fallback
    candidates = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(slug for slug in candidates if not is_taken(slug))


def with_slug(row: Model, others: QuerySet[Any], values: Values) -> dict[str, Any]:
    """An existing row's values, with its short name checked if that changes."""
    slug = getattr(row, "slug")  # noqa: B009
    if values.get("slug", slug) != slug:
        slug = free_slug(others.exclude(pk=row.pk), values)
    return {**values, "slug": slug}
