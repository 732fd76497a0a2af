"""Fields for instants, files, and lists typed a line at a time."""

import re
from datetime import datetime, timedelta, timezone
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile

from leaderboard.http import uploaded
from leaderboard.models.names import SLUG
from leaderboard.templatetags.goldboard import ANYWHERE_ON_EARTH
from scoring.files import File, check_size
from scoring.problems import InputError

# In minutes east of UTC: the whole hours, and the other offsets that are in use somewhere.
OFFSETS = sorted([*range(-660, 841, 60), -570, -210, -150, 210, 270, 330, 345, 390, 525, 570, 630, 765, 825])


def _zone(offset: int) -> timezone:
    return timezone(timedelta(minutes=offset))


class ZoneField(forms.TypedChoiceField):
    def __init__(self, **options: Any) -> None:
        choices = [(ANYWHERE_ON_EARTH, "Anywhere on Earth (UTC-12:00)")]
        choices += [(offset, str(_zone(offset))) for offset in OFFSETS]
        super().__init__(label="Time zone", choices=choices, coerce=int, initial=ANYWHERE_ON_EARTH, **options)

    def offer(self, offset: int) -> None:
        """A bundle may state any offset, and the form must not swap it for another."""
        if not self.valid_value(offset):
            self.choices = [*self.choices, (offset, str(_zone(offset)))]  # type: ignore[misc]


class ClockField(forms.CharField):
    """A date with a time of day, in the zone that another field gives."""

    def __init__(self, **options: Any) -> None:
        super().__init__(widget=forms.TextInput({"type": "datetime-local"}), required=False, **options)

    def clean(self, value: Any) -> datetime | None:
        if not (text := super().clean(value)):
            return None
        if re.fullmatch(r"(19|2\d)\d\d-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?", text):
            try:
                return datetime.fromisoformat(text)
            except ValueError:
                pass
        raise ValidationError("Give a date and a time of day, such as 2027-03-14 23:59.")


def clock(instant: datetime | None, offset: int) -> str:
    return f"{instant.astimezone(_zone(offset)):%Y-%m-%dT%H:%M}" if instant else ""


def instant(typed: datetime | None, offset: int, before: datetime | None = None) -> datetime | None:
    """The form shows no seconds, so those of `before` are kept. 23:59 means the end of the day."""
    if typed is None:
        return None
    stated = typed.replace(tzinfo=_zone(offset))
    if before and stated == before.replace(second=0, microsecond=0):
        return before
    return stated.replace(second=59) if (stated.hour, stated.minute, stated.second) == (23, 59, 0) else stated


class SlugField(forms.RegexField):
    def __init__(self) -> None:
        super().__init__(
            SLUG,
            label="Short name",
            help_text="For addresses and commands. If you leave it empty, it is made from the title.",
            max_length=50,
            required=False,
            strip=True,
            error_messages={"invalid": "Use letters, digits, - and _, and start with a letter or digit."},
        )


class TextField(forms.CharField):
    def __init__(self, rows: int = 4, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows}), **{"required": False, **options})

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class LinesField(TextField):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        return list(dict.fromkeys(filter(None, map(str.strip, super().clean(value).splitlines()))))


class PairsField(LinesField):
    """Lines such as "name = value"."""

    def __init__(self, example: str, **options: Any) -> None:
        super().__init__(**options)
        self.example = example

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(f"{k} = {v}" for k, v in value.items()) if isinstance(value, dict) else value

    def clean(self, value: Any) -> Any:
        pairs = {}
        for line in super().clean(value):
            name, _, rest = map(str.strip, line.partition("="))
            if not name or not rest or name in pairs:
                raise ValidationError(
                    f"“{line}” is unclear. Name each once, in a line like “{self.example}”."
                )
            pairs[name] = rest
        return pairs


class ColumnsField(PairsField):
    def clean(self, value: Any) -> dict[str, str]:
        return {role.lower(): column for role, column in super().clean(value).items()}


class ChoicesField(PairsField):
    """Lines such as "question = no | yes"."""

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            value = {question: " | ".join(answers) for question, answers in value.items()}
        return super().prepare_value(value)

    def clean(self, value: Any) -> dict[str, list[str]]:
        found = {}
        for question, listed in super().clean(value).items():
            found[question] = list(dict.fromkeys(filter(None, map(str.strip, listed.split("|")))))
            if not found[question] or (len(found[question]) == 1 and "," in listed):
                raise ValidationError(f"Put | between the answers to “{question}”, as in “{self.example}”.")
        return found


class _SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = _SeveralFiles

    def clean(self, data: list[UploadedFile], initial: Any = None) -> Any:
        if not data and self.required:
            raise ValidationError("Choose a file.")
        try:
            check_size("The upload", sum(each.size or 0 for each in data))
        except InputError as error:
            raise ValidationError(str(error)) from error
        return [uploaded(forms.FileField.clean(self, each)) for each in data]


class DataField(FilesField):
    """One file, or the files of a folder, which become a zip."""

    def clean(self, data: list[UploadedFile], initial: Any = None) -> File | None:
        files = super().clean(data)
        if len(files) < 2:
            return files[0] if files else None
        return File.zipped("files.zip", {file.name: file.data for file in files})
