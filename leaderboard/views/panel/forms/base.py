import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django import forms
from django.db.models import Model

from leaderboard.models import Challenge

SHOWN = "shown"
"""A hidden input, with a digest of each value that the page started from."""


@dataclass(frozen=True)
class Section:
    title: str
    fields: list[forms.BoundField]
    folded: bool
    open: bool


def _text(field: forms.Field, value: Any) -> str:
    """A value as its control holds it, so that what was shown and what is sent can be compared."""
    if isinstance(field, forms.BooleanField):
        return str(field.to_python(value))
    value = field.prepare_value(value)
    return "" if value is None else "\n".join(str(value).strip().splitlines())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


class Form(forms.Form):
    """Its fields are named after those of the row that it edits, and start from that row's values.

    If the row has changed since the page was opened, nothing is saved: the form comes back with both changes.
    """

    template_name = "panel/parts/form.html"
    starts: dict[str, str] = {}
    """By the name of its first field, each section's title."""
    folded: tuple[str, ...] = ()
    """The titles of the sections that most people can skip."""

    def __init__(self, row: Model | None = None, **sent: Any) -> None:
        initial = (
            {name: value for name, value in vars(row).items() if name in self.base_fields} if row else {}
        )
        super().__init__(initial=initial, label_suffix="", **sent)
        self.edits_row = row is not None and row.pk is not None

    def _stored_texts(self) -> dict[str, str]:
        return {
            name: _text(field, self[name].initial)
            for name, field in self.fields.items()
            if self.edits_row and name in self.initial and not isinstance(field, forms.FileField)
        }

    def shown(self) -> str:
        return " ".join(f"{name}:{_digest(text)}" for name, text in self._stored_texts().items())

    def full_clean(self) -> None:
        super().full_clean()
        shown = dict(each.partition(":")[::2] for each in self.data.get(SHOWN, "").split())
        merged, labels = self.data.copy(), []  # type: ignore[attr-defined]
        for name, stored in self._stored_texts().items():
            sent = _text(self.fields[name], self[name].data)
            if shown.get(name) in (None, _digest(stored)) or sent == stored:
                continue
            labels.append(f"“{self[name].label}”")
            if _digest(sent) == shown[name]:
                merged[name] = stored
            else:
                self.add_error(name, f"Saving again replaces its new value: {stored or 'empty'}")
        if labels:
            self.data = merged
            self.add_error(
                None,
                f"Nothing was saved, because {' and '.join(labels)} changed after you opened this page. "
                "Check the form, and save again.",
            )

    def drop(self, *names: str) -> None:
        for name in names:
            del self.fields[name]

    def lock(self, name: str, reason: str) -> None:
        self.fields[name].disabled, self.fields[name].help_text = True, reason

    def lock_slug(self, challenge: Challenge) -> None:
        if not challenge.draft:
            self.lock("slug", "Teams' links and commands use it, so it can change only in a draft.")

    def sections(self) -> Iterator[Section]:
        groups: list[tuple[str, list[forms.BoundField]]] = [("", [])]
        for name in dict.fromkeys([*self.base_fields, *self.fields]):
            if name in self.starts:
                groups.append((self.starts[name], []))
            if name in self.fields:
                groups[-1][1].append(self[name])
        for title, fields in groups:
            if fields:
                opened = bool(self.non_field_errors()) or any(field.errors for field in fields)
                yield Section(title, fields, title in self.folded, opened)
