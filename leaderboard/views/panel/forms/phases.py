"""A phase's settings."""

from typing import Any

from django import forms

from leaderboard.models import Phase, Release, TestSet
from leaderboard.models.time_zones import ANYWHERE_ON_EARTH
from leaderboard.services.challenges import phases
from leaderboard.views.panel.forms import dates, fields
from leaderboard.views.panel.forms.base import Form


def _limit(label: str, help_text: str, least: int = 0) -> forms.IntegerField:
    return forms.IntegerField(
        label=label, help_text=help_text, min_value=least, max_value=30_000, required=False
    )


class PhaseForm(Form):
    title = forms.CharField(max_length=200)
    kind = forms.ChoiceField(
        choices=Phase.Kind.choices,
        help_text="A test phase gives the official result. A development phase is for practice. "
        "A post-challenge phase opens once the results on its items are published.",
    )
    scores = forms.ChoiceField(choices=Phase.Scores.choices, help_text="Format errors are always shown.")

    opens = dates.ClockField(
        help_text="Teams get the test inputs from then on. Leave it empty to open at once."
    )
    closes = dates.ClockField(
        help_text="23:59 includes its whole minute. Leave it empty to close when you publish."
    )
    time_zone = dates.ZoneField(help_text="Of both times. A city's zone follows its summer time.")

    max_entries = _limit("Entries in all", "Per team and track. Empty for no limit.")
    max_daily = _limit("Entries a day", "Per team and track, from midnight UTC. Empty for no limit.")
    shared_quota = forms.BooleanField(label="All tracks share these limits", required=False)

    final_entries = _limit(
        "Final entries",
        "How many each team chooses for the official result. Empty for all to count.",
        least=1,
    )
    private_share = forms.FloatField(
        label="Private part, in percent",
        help_text="This share of the sessions is kept for the official result, and scores shown before "
        "it come from the rest. With 0, all scores use the whole test set. Left empty, it is 50 for a test "
        "phase with visible scores, and otherwise 0. It is fixed once there are entries.",
        min_value=0,
        max_value=99,
        required=False,
    )
    slug = fields.SlugField()

    starts = {
        "opens": "Dates",
        "max_entries": "Quota",
        "final_entries": "Official result",
        "slug": "More settings",
    }
    folded = ("More settings",)

    def __init__(self, phase: Phase, **sent: Any) -> None:
        super().__init__(phase, **sent)
        self.phase = phase
        if not phase.pk:
            self.initial.update(time_zone=ANYWHERE_ON_EARTH, private_share=None)
            return
        zone = phase.time_zone
        self.fields["time_zone"].offer(zone)  # type: ignore[attr-defined]
        self.initial.update(
            opens=dates.clock(phase.opens, zone),
            closes=dates.clock(phase.closes, zone),
            private_share=f"{100 * phases.get_private_share(phase):.12g}",
        )
        self.lock_slug(phase.challenge)
        if phases.has_entries(phase):
            self.lock("kind", "This phase has entries, so its kind stays.")
        elif not (phases.get_private_share(phase) or phases.propose_private_share(phase.kind, phase.scores)):
            self.initial["private_share"] = None

    def clean_private_share(self) -> float:
        percent = self.cleaned_data["private_share"]
        if percent is None:
            if self.phase.pk and (self.phase.final or phases.has_entries(self.phase)):
                return 0
            return phases.propose_private_share(*map(self.cleaned_data.get, ("kind", "scores")))
        if 0 < percent < 1:
            raise forms.ValidationError(f"Give it in percent, such as {100 * percent:g}.")
        return percent / 100

    def values(self) -> dict[str, Any]:
        values = dict(self.cleaned_data)
        for name in ("opens", "closes"):
            values[name] = dates.instant(values[name], values["time_zone"], getattr(self.phase, name))
        return values


class ReleaseForm(Form):
    labels_released = forms.ChoiceField(
        label="Test labels go to",
        choices=Release.choices,
        help_text="With the views that work item by item: errors, confusions, ensembles and the oracle.",
    )
    entries_released = forms.ChoiceField(label="Entry files go to", choices=Release.choices)

    def __init__(self, test_set: TestSet, **sent: Any) -> None:
        super().__init__(test_set, auto_id=f"set{test_set.pk}_%s", **sent)
