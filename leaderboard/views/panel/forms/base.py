from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django import forms
from django.db.models import Model

from leaderboard.models import Challenge


@dataclass(frozen=True)
class Section:
    title: str
    fields: list[forms.BoundField]
    folded: bool
    open: bool


class Form(forms.Form):
    """Its fields are named after those of the row that it edits, and start from that row's values."""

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
