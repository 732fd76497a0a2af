"""A track's settings, and its gold."""

from typing import Any

from django import forms

from leaderboard.models import Phase, Track
from leaderboard.services import boards
from leaderboard.services.challenges import tracks
from leaderboard.views.panel.forms import task_options
from leaderboard.views.panel.forms.base import Form
from leaderboard.views.panel.forms.fields import ColumnsField, DataField, FilesField, SlugField, TextField
from leaderboard.views.panel.forms.metrics import MetricsField
from scoring.tasks import task_class, task_names

OTHER_OPTIONS = "Options that only some tasks have"
DATA = ("train", "dev", "ontology", "dictionaries")
COLUMNS = "Only where the usual names are not found. A dotted path reaches a nested field."


def list_tasks() -> list[tuple[str, str]]:
    return [(name, f"{task_class(name).title} ({name})") for name in task_names()]


def inputs_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label="Where do teams get the test inputs?",
        help_text="Unless the gold holds dialogues, the site's file has a secret order and new ids. "
        "Answers to your own files would not fit it.",
        choices=Track.Inputs.choices,
        required=False,
    )


class TrackForm(Form):
    title = forms.CharField(max_length=200, help_text="Such as “Intents” or “Intents, closed”.")
    task = forms.ChoiceField(
        choices=list_tasks,
        help_text="What is predicted, and how it is scored. If you are unsure, leave it: "
        "a task is proposed when you upload the gold.",
    )
    rank_by = forms.ChoiceField(help_text="Published boards keep the metric that they were published with.")
    shown_metrics = forms.MultipleChoiceField(
        label="Metrics on the board",
        help_text="With none ticked, it shows all. Downloads and an entry's own page always have all.",
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    outside_metrics = MetricsField()

    train = DataField(
        label="Training data", help_text="Labelled, like the gold. Baselines learn from it.", required=False
    )
    dev = DataField(
        label="Development data", help_text="Labelled, for teams to score offline.", required=False
    )
    ontology = DataField(help_text="JSON that lists the intents, slots or values.", required=False)
    dictionaries = DataField(
        label="Slot dictionaries",
        help_text="A text file per slot. Choose them all, or a zip.",
        required=False,
    )
    downloads = FilesField(label="Other downloads", required=False)
    inputs = inputs_field()
    public_classes = forms.BooleanField(
        label="Give teams the list of the gold's classes",
        help_text="It says which classes or slots there are, and not how often each occurs.",
        required=False,
    )
    remove = forms.MultipleChoiceField(
        label="Remove files", widget=forms.CheckboxSelectMultiple, required=False
    )

    gold_columns = ColumnsField(
        "intent = category", rows=2, help_text=f"One per line, such as “intent = category”. {COLUMNS}"
    )
    entry_columns = ColumnsField(
        "intent = prediction", rows=2, help_text="Likewise for entries, such as “intent = prediction”."
    )
    partial = forms.BooleanField(
        label="Allow partial entries",
        help_text="Missing items count as wrong and extra ones are ignored. Otherwise both are errors.",
        required=False,
    )
    block = forms.CharField(
        help_text="The unit that tests resample: session, segment, item or a field of the gold. "
        "Empty for the task's default.",
        max_length=50,
        required=False,
    )

    slug = SlugField()
    description = TextField(help_text="For the track's Get started page. In Markdown.")
    live = forms.BooleanField(
        label="Evaluate live",
        help_text="Teams run their systems turn by turn, and never download the test inputs.",
        required=False,
    )
    reveals_accepted = forms.BooleanField(
        label="I accept that this track's inputs give away answers",
        help_text="The transcripts for slu are the answers of slg. In a download for sap, ees or "
        "dst-frames, the later turns answer the task, so without this such a track is live. "
        "Your acceptance goes into the log.",
        required=False,
    )
    retired = forms.BooleanField(help_text="It keeps its board, and takes no more entries.", required=False)

    starts = {
        "train": "Data that teams download (all optional)",
        "gold_columns": "Columns and scoring options",
        "slug": "More settings",
    }
    folded = ("Columns and scoring options", "More settings", "New gold", OTHER_OPTIONS)

    def __init__(self, track: Track, **sent: Any) -> None:
        super().__init__(track, **sent)
        self.phases: dict[str, Phase] = {}
        self._offer_options(track)
        if not track.pk:
            self.drop("rank_by", "shown_metrics", "remove", "retired", "inputs")
            return
        offered = list(tracks.list_metrics(track).items())
        for name in ("rank_by", "shown_metrics"):
            self.fields[name].choices = offered  # type: ignore[attr-defined]
        self._offer_removal(track)
        self._offer_gold(track)
        self.lock_slug(track.challenge)
        if tracks.has_entries(track):
            self.lock("task", "This track has entries, so its task stays.")
            self.lock("live", "This track has entries, so this stays.")
            self.lock("inputs", "This track has entries, so this stays.")

    def _offer_options(self, track: Track) -> None:
        """Those of other tasks too while the task may change, since a page works without JavaScript."""
        is_fixed = track.pk and tracks.has_entries(track)
        fields = task_options.make_fields([track.task] if is_fixed else task_names())
        own = task_options.make_fields([track.task] if track.task else [])
        for title, names in (
            ("The task's options", [*own]),
            (OTHER_OPTIONS, [n for n in fields if n not in own]),
        ):
            self.fields |= {name: fields[name] for name in names}
            self.starts = {**self.starts, **dict.fromkeys(names[:1], title)}
        self.initial.update(task_options.get_initial(track.task, track.options))

    def _offer_removal(self, track: Track) -> None:
        files = {name: file for name in DATA if (file := getattr(track, name))}
        for name, file in files.items():
            self.fields[name].help_text = f"Now {file}. Choose another to replace it."
        present = [(name, f"{self[name].label}: {file}") for name, file in files.items()]
        present += [(str(each.pk), f"Download: {each}") for each in track.downloads.select_related("file")]
        self.fields["remove"].choices = present  # type: ignore[attr-defined]
        if not present:
            self.drop("remove")

    def _offer_gold(self, track: Track) -> None:
        unpublished = [board for board in boards.with_related().filter(track=track) if not board.phase.final]
        for board in unpublished:
            self.phases[f"gold-{board.pk}"] = board.phase
            self.fields[f"gold-{board.pk}"] = DataField(
                label=f"Gold for {board.phase}",
                help_text="Only if the present gold does not fit the settings that you are changing.",
                required=False,
            )
        if unpublished:
            self.starts = {**self.starts, f"gold-{unpublished[0].pk}": "New gold"}

    def split(self) -> tuple[dict[str, Any], tracks.Files]:
        values = dict(self.cleaned_data)
        values["options"] = task_options.pop_values(values["task"], values)
        removed = values.pop("remove", [])
        data = {name: file for name in DATA if (file := values.pop(name)) or name in removed}
        golds = {phase: file for name, phase in self.phases.items() if (file := values.pop(name))}
        dropped = [int(name) for name in removed if name not in DATA]
        if not values.get("inputs"):
            values.pop("inputs", None)
        return values, tracks.Files(data, values.pop("downloads"), dropped, golds)
