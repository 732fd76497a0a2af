"""The forms that teams fill in."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.conf import settings
from django.http import QueryDict

from leaderboard.models import Challenge
from leaderboard.models.names import random_id
from leaderboard.services.entries.team_input import Details
from leaderboard.services.errors import UserError
from leaderboard.services.teams import membership
from scoring.problems import InputError


@contextmanager
def errors_shown(form: forms.BaseForm) -> Iterator[None]:
    """A service's refusal becomes an error on the form, which keeps what was typed."""
    try:
        yield
    except InputError as error:
        for problem in error.problems:
            form.add_error(None, str(problem))
    except UserError as error:
        form.add_error(None, str(error))


def chosen_columns(sent: QueryDict) -> dict[str, str]:
    """By role, from the form in parts/columns.html."""
    names = [name for name in sent if name.startswith("column:")]
    return {name.removeprefix("column:"): sent.get(name, "") for name in names}


class Form(forms.Form):
    def __init__(self, challenge: Challenge, *args: Any, **kwargs: Any) -> None:
        kwargs["label_suffix"] = ""
        super().__init__(*args, **kwargs)
        self.challenge = challenge
        self.add_fields()

    def add_fields(self) -> None:
        """Add those that the challenge's organizers ask for."""


class JoinForm(Form):
    def add_fields(self) -> None:
        if self.challenge.rules:
            self.fields["accept"] = forms.BooleanField(label="I accept the rules and the data licence")


class RegistrationForm(JoinForm):
    name = forms.CharField(label="Team name", max_length=membership.MAX_NAME)

    def add_fields(self) -> None:
        for number, question in enumerate(self.challenge.questions):
            self.fields[f"answer{number}"] = forms.CharField(label=question, max_length=1000)
        super().add_fields()

    def answers(self) -> dict[str, str]:
        return {
            question: self.cleaned_data[f"answer{n}"] for n, question in enumerate(self.challenge.questions)
        }


class DetailsForm(Form):
    name = forms.CharField(label="Entry name (optional)", max_length=80, required=False)
    description = forms.CharField(
        label="System description (optional)",
        help_text="A few sentences for the overview paper. You can add it later.",
        max_length=5000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )

    def add_fields(self) -> None:
        for number, (name, choices) in enumerate(self.challenge.entry_fields.items()):
            self.fields[f"field{number}"] = forms.ChoiceField(
                label=name,
                choices=[("", "Choose…"), *((choice, choice) for choice in choices)],
                initial=self.initial.get("fields", {}).get(name),
            )

    def freeze_answers(self) -> None:
        """They stay in the form, so that a change from a page that was opened earlier is refused aloud."""
        for number in range(len(self.challenge.entry_fields)):
            field = self.fields[f"field{number}"]
            field.required, field.help_text = False, "The results are final, so this cannot change."

    def details(self) -> Details:
        data = self.cleaned_data
        fields = {name: data[f"field{number}"] for number, name in enumerate(self.challenge.entry_fields)}
        return Details(
            data["name"], data["description"], {name: value for name, value in fields.items() if value}
        )


class CheckForm(Form):
    file = forms.FileField(allow_empty_file=True)

    def add_fields(self) -> None:
        # The page's script refuses a larger file before it is sent, so that nothing typed is lost.
        self.fields["file"].widget.attrs["data-max-bytes"] = settings.MAX_ENTRY_BYTES
        super().add_fields()


class UploadForm(CheckForm, DetailsForm):
    request_key = forms.CharField(widget=forms.HiddenInput, initial=random_id, required=False)
