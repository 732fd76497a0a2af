"""A challenge's settings and texts."""

from typing import Any

from django import forms

from leaderboard.models import Challenge
from leaderboard.views.panel.forms.base import Form
from leaderboard.views.panel.forms.fields import ChoicesField, LinesField, SlugField, TextField

MARKDOWN = "In Markdown."


class NewChallengeForm(Form):
    title = forms.CharField(max_length=200)
    slug = SlugField()
    summary = forms.CharField(
        label="Summary (optional)",
        help_text="One sentence for the list of challenges.",
        max_length=300,
        required=False,
    )
    registration = forms.ChoiceField(
        choices=Challenge.Registration.choices,
        initial=Challenge.Registration.APPROVAL,
        help_text="Only approved teams get the data. Open registration approves everyone at once.",
    )


class ChallengeForm(NewChallengeForm):
    description = TextField(8, help_text=f"For the challenge's front page. {MARKDOWN}")
    rules = TextField(
        8,
        label="Rules and data licence",
        help_text=f"{MARKDOWN} After any change, teams must accept them again to download data.",
    )
    max_team_size = forms.IntegerField(
        label="Most members in a team",
        help_text="Empty for no limit.",
        min_value=1,
        max_value=1000,
        required=False,
    )
    questions = LinesField(
        3, label="Questions at registration", help_text="One per line, such as “Affiliation”."
    )
    entry_fields = ChoicesField(
        "Used external data = no | yes",
        rows=3,
        label="What each entry must state",
        help_text="One per line, such as “Used external data = no | yes”. Boards can be filtered by it.",
    )
    anonymous = forms.BooleanField(
        label="Anonymous boards",
        help_text="Others see “Team 3” unless a team reveals itself. Turning this off reveals every team.",
        required=False,
    )
    starts = {"max_team_size": "Teams and entries"}

    def __init__(self, challenge: Challenge, **sent: Any) -> None:
        super().__init__(challenge, **sent)
        self.lock_slug(challenge)


class ImportForm(Form):
    bundle = forms.FileField(
        help_text="A zip with a challenge.toml and the files that it names, or an export. "
        "A Codabench or CodaLab bundle works too."
    )
    slug = SlugField()

    def __init__(self, **sent: Any) -> None:
        super().__init__(**sent, auto_id="import_%s")
        self.fields["slug"].label = "Another short name (optional)"
        self.fields["slug"].help_text = "Needed if this site already has a challenge with the bundle's."


class TextForm(Form):
    title = forms.CharField(max_length=200)
    text = TextField(14, help_text=MARKDOWN, required=True)


class InvitationForm(Form):
    name = forms.CharField(label="Who is it for?", help_text="A name, for your own records.", max_length=80)
