"""Uploading gold, as files or as a folder."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from leaderboard.models import GoldDraft, Track
from leaderboard.services.challenges import tracks
from leaderboard.views.panel.forms.base import Form
from leaderboard.views.panel.forms.fields import DataField, FilesField
from leaderboard.views.panel.forms.tracks import inputs_field
from scoring.files import File
from scoring.outside import CUSTOM


class UploadForm(Form):
    file = DataField(
        label="Labelled test set",
        help_text="As you have it: CSV, TSV, JSON, JSON Lines, CoNLL, Excel or Parquet, plain or packed. "
        "For a file per language, or for texts and labels in separate files, choose them all.",
        required=False,
    )
    folder = FilesField(
        label="Or a folder",
        help_text="Of up to 100 files. Pack a larger one as a zip.",
        required=False,
        allow_empty_file=True,
    )
    # Django drops the folders from an upload's name, so a script lists the paths here.
    paths = forms.CharField(widget=forms.HiddenInput, required=False, strip=False)
    note = forms.CharField(label="What was corrected (optional)", max_length=300, required=False)
    inputs = inputs_field()

    def __init__(self, track: Track, draft: GoldDraft | None, **sent: Any) -> None:
        super().__init__(track, **sent)
        self.initial["inputs"] = (draft and draft.inputs) or track.inputs
        self.fields["folder"].widget.attrs["webkitdirectory"] = True
        if track.live or track.task == CUSTOM or tracks.has_entries(track):
            self.drop("inputs")

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if not self.errors:
            if bool(values["file"]) == bool(values["folder"]):
                raise ValidationError("Choose either files or a folder.")
            values["file"] = values["file"] or _pack(values["folder"], values["paths"].splitlines())
        return values


def _pack(files: list[File], paths: list[str]) -> File:
    names, folder = [file.name for file in files], "folder"
    inner = [[part for part in path.split("/") if part.strip(".")] for path in paths]
    if len(inner) == len(files) and all(len(parts) > 1 for parts in inner):
        names, folder = ["/".join(parts) for parts in inner], inner[0][0]
    if len(set(names)) < len(names):
        raise ValidationError("Several files in this folder have the same name. Pack it as a zip.")
    return File.zipped(f"{folder}.zip", {name: file.data for name, file in zip(names, files, strict=True)})
