"""Saying how gold is to be read."""

from typing import Any

from django import forms

from leaderboard.models import Gold, StoredFile, Track
from leaderboard.services.challenges import tracks
from leaderboard.services.gold import declarations
from leaderboard.views.panel.forms import task_options
from leaderboard.views.panel.forms.base import Form
from leaderboard.views.panel.forms.fields import DataField
from leaderboard.views.panel.forms.metrics import MetricsField
from leaderboard.views.panel.forms.tracks import TrackForm, list_tasks
from scoring.blocks import propose_blocks
from scoring.formats.declaration import Declaration
from scoring.formats.roles import PRIVATE
from scoring.outside import CUSTOM
from scoring.tasks import task_class
from scoring.tasks.table import TableTask
from scoring.testset import TestSet

ITEM_ROLES = {
    "id": "Id",
    "session": "Session",
    "turn": "Turn",
    "text": "Text (teams get it)",
    "input": "Input (teams get it)",
    "group": "Group",
    "block": "Block",
    PRIVATE: "Private",
}
MAX_MENUS = 500
"""Django takes a thousand fields in one request. Further columns keep their roles."""


class RolesForm(Form):
    """The task, and a menu for each field of a table."""

    task = forms.ChoiceField(
        choices=list_tasks, help_text="If you change it, check the columns again afterwards."
    )
    header = forms.BooleanField(label="The file's first row is a header", required=False)

    def __init__(
        self, track: Track, task: str, file: StoredFile, found: Declaration | None, **sent: Any
    ) -> None:
        """`task` is the one under which the file was `found` to have these roles."""
        super().__init__(track, **sent)
        self.found = found
        self.initial.update(task=task, header=found is not None and found.header)
        if tracks.has_entries(track):
            self.lock("task", "This track has entries, so its task stays.")
        if not found or not declarations.may_have_header(file):
            self.fields["header"].disabled, self.fields["header"].widget = True, forms.HiddenInput()
        kind = task_class(task)
        scored = [role.name for role in kind.roles if role.is_scored] if issubclass(kind, TableTask) else []
        choices = {role: f"{role.capitalize()} (scored)" for role in scored} | ITEM_ROLES
        self.menus = []
        for number, (field, role) in enumerate(list(found.fields.items())[:MAX_MENUS] if found else ()):
            title = f"Column {field}" if field == str(number + 1) else field
            self.fields[f"role{number}"] = forms.ChoiceField(label=title, choices=choices, initial=role)
            self.menus.append(self[f"role{number}"])

    def rows(self) -> list[list[str]]:
        return [row[:MAX_MENUS] for row in self.found.sample] if self.found else []

    def new_task(self) -> str:
        """Empty if it stays."""
        return "" if self.cleaned_data["task"] == self.initial["task"] else self.cleaned_data["task"]

    def declaration(self) -> Declaration | None:
        if not self.found:
            return None
        chosen, header = self.cleaned_data, self.cleaned_data["header"]
        fields = {
            # With or without the header, only a column's number stays the same.
            name if header == self.found.header else str(number + 1): chosen.get(f"role{number}", role)
            for number, (name, role) in enumerate(self.found.fields.items())
        }
        return Declaration(fields, header)

    def has_new_roles(self) -> bool:
        old, new = self.found, self.declaration()
        return bool(old and new and (old.fields, old.header) != (new.fields, new.header))


class DraftForm(RolesForm):
    """With the settings of the track that its task may need before it can read any gold."""

    ontology = DataField(
        help_text="JSON that lists the classes, slots or values, as a schema.json does. Most gold has none.",
        required=False,
    )
    outside_metrics = MetricsField()

    def __init__(
        self, track: Track, task: str, file: StoredFile, found: Declaration | None, **sent: Any
    ) -> None:
        super().__init__(track, task, file, found, **sent)
        self.drop("ontology" if task == CUSTOM else "outside_metrics")
        self.fields |= task_options.make_fields([task])
        self.initial.update(task_options.get_initial(task, track.options if task == track.task else {}))

    def settings(self) -> list[forms.BoundField]:
        names = ("ontology", "outside_metrics", task_options.PREFIX)
        return [field for field in self if field.name.startswith(names)]

    def values(self) -> dict[str, Any]:
        """The options count only for the task under which they were shown."""
        given = {field.name: self.cleaned_data[field.name] for field in self.settings()}
        options = task_options.pop_values(self.initial["task"], given)
        given.pop("ontology", None)
        return {} if self.new_task() else given | {"options": options}


class VersionForm(RolesForm):
    """With the settings of the track that are best chosen while looking at its gold."""

    block = forms.ChoiceField(
        label="Do items belong together?",
        help_text="Translations of one sentence do, for example. Tests and intervals then take them as one "
        "block, and a private part keeps them together.",
        widget=forms.RadioSelect,
        required=False,
    )
    public_classes = TrackForm.base_fields["public_classes"]
    rank_by = TrackForm.base_fields["rank_by"]
    shown_metrics = TrackForm.base_fields["shown_metrics"]

    def __init__(self, gold: Gold, test_set: TestSet, **sent: Any) -> None:
        track = gold.board.track
        super().__init__(track, gold.task, gold.file, test_set.declaration, **sent)
        offered = list(tracks.list_metrics(track).items())
        for name in ("rank_by", "shown_metrics"):
            self.fields[name].choices = offered  # type: ignore[attr-defined]
        if gold.ontology or not test_set.task.classes:
            self.drop("public_classes")
        self._offer_blocks(track, test_set)

    def _offer_blocks(self, track: Track, test_set: TestSet) -> None:
        proposals, default = propose_blocks(test_set.items), test_set.block_name()
        choices = {
            each.name: f"Yes, by {test_set.block_title(each.name)}: {each.blocks:,} blocks, "
            f"such as {', '.join(each.example)}"
            for each in proposals
        }
        for name in {default, track.block} - {"", "item", *choices}:
            choices[name] = f"Yes, by {name}"
        choices["item"] = "No, each item stands alone"
        if default != "item" and not track.block:
            choices = {"" if name == default else name: title for name, title in choices.items()}
        self.fields["block"].choices = choices  # type: ignore[attr-defined]
        self.is_block_unanswered = bool(proposals) and tracks.has_open_block_question(track, test_set)
        if not proposals:
            self.drop("block")

    def settings(self) -> list[forms.BoundField]:
        names = ("block", "rank_by", "shown_metrics", "public_classes")
        return [self[name] for name in names if name in self.fields]

    def values(self) -> dict[str, Any]:
        return {field.name: self.cleaned_data[field.name] for field in self.settings()}


class TaskForm(Form):
    """What the button of a proposed task sends."""

    use = forms.ChoiceField(choices=list_tasks)
