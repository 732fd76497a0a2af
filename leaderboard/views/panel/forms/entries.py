"""Finding entries, and making one as an organizer."""

from typing import Any

from django import forms

from leaderboard.models import Challenge, Team
from leaderboard.services import boards
from leaderboard.services.entries import moderation
from leaderboard.views.panel.forms import fields
from leaderboard.views.panel.forms.base import Form
from leaderboard.views.panel.forms.teams import SearchForm


class EntrySearch(SearchForm):
    state = forms.ChoiceField(choices=[("", "Any"), *moderation.STATES.items()], required=False)


class EntryForm(Form):
    board: forms.ModelChoiceField = forms.ModelChoiceField(None, empty_label=None)
    file = fields.DataField(label="Predictions")
    follows = forms.ChoiceField(
        label="The file follows",
        choices=[
            ("inputs", "The test inputs, as teams get them"),
            ("gold", "The gold file, as you uploaded it"),
        ],
        help_text="These differ where the site hands out the inputs in a secret order, with new ids.",
    )
    team: forms.ModelChoiceField = forms.ModelChoiceField(
        None, label="Entered as", empty_label="A baseline", to_field_name="public_id", required=False
    )
    name = forms.CharField(label="Name (optional)", max_length=70, required=False)

    def __init__(self, challenge: Challenge, **sent: Any) -> None:
        super().__init__(**sent)
        self.fields["board"].queryset = boards.for_challenge(challenge).filter(phase__published=None)  # type: ignore[attr-defined]
        approved = challenge.teams.without_baselines().filter(status=Team.Status.APPROVED)
        self.fields["team"].queryset = approved  # type: ignore[attr-defined]
