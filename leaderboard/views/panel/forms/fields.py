"""Fields for short names, files, and lists typed a line at a time."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile

from leaderboard.http import uploaded
from leaderboard.models.names import SLUG
from scoring.files import File, check_size
from scoring.problems import InputError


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
