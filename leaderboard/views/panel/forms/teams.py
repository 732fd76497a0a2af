"""Finding teams, and deciding about them."""

from typing import Any

from django import forms
from django.http import Http404

from leaderboard.models import Challenge, Grant, Team
from leaderboard.services import boards
from leaderboard.services.challenges import phases
from leaderboard.services.teams import listing, membership
from leaderboard.views.panel.forms import dates, fields
from leaderboard.views.panel.forms.base import Form


class SearchForm(Form):
    template_name = "panel/parts/filter.html"

    search = forms.CharField(required=False, max_length=200)

    def __init__(self, challenge: Challenge, query: Any) -> None:
        super().__init__(data=query, auto_id="filter_%s")
        self.fields["board"] = forms.ModelChoiceField(
            boards.for_challenge(challenge), empty_label="Any", required=False
        )

    def wanted(self) -> dict[str, Any]:
        if not self.is_valid():
            raise Http404
        return self.cleaned_data


class TeamSearch(SearchForm):
    status = forms.ChoiceField(choices=[("", "Any"), *Team.Status.choices], required=False)
    progress = forms.ChoiceField(choices=[("", "Any"), *listing.PROGRESS.items()], required=False)


class NewTeamForm(Form):
    name = forms.CharField(label="Team name", max_length=membership.MAX_NAME)


class StatusForm(Form):
    status = forms.ChoiceField(
        choices=[each for each in Team.Status.choices if each[0] != Team.Status.PENDING]
    )
    reason = forms.CharField(max_length=500, required=False)


class MailForm(Form):
    subject = forms.CharField(max_length=200)
    text = fields.TextField(10, help_text="Plain text. Each person gets their own copy.", required=True)


class GrantForm(Form):
    phase: forms.ModelChoiceField = forms.ModelChoiceField(None, empty_label=None)
    track: forms.ModelChoiceField = forms.ModelChoiceField(None, empty_label="Every track", required=False)
    entries = forms.IntegerField(
        label="More entries",
        help_text="Added to the phase's limit, and to today's.",
        min_value=0,
        max_value=1000,
        required=False,
    )
    closes = dates.ClockField(label="Later deadline")
    time_zone = dates.ZoneField()

    def __init__(self, team: Team, **sent: Any) -> None:
        super().__init__(**sent)
        self.team = team
        unpublished = team.challenge.phases.filter(published=None)
        self.fields["phase"].queryset = unpublished  # type: ignore[attr-defined]
        self.fields["track"].queryset = team.challenge.tracks.all()  # type: ignore[attr-defined]
        if likely := phases.pick_main(unpublished):
            self.fields["time_zone"].offer(likely.time_zone)  # type: ignore[attr-defined]
            self.initial = {"phase": likely, "time_zone": likely.time_zone}

    def grant(self) -> Grant:
        data = self.cleaned_data
        closes = dates.instant(data["closes"], data["time_zone"])
        return Grant(
            team=self.team,
            phase=data["phase"],
            track=data["track"],
            entries=data["entries"] or 0,
            closes=closes,
        )
