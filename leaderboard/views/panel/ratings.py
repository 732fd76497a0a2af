"""Human ratings: uploading them, their raters' agreement, and blind sheets."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path

from leaderboard.http import download
from leaderboard.models import Board
from leaderboard.services import boards
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.ratings import matching, sheets, summary, upload
from leaderboard.views.forms import errors_shown
from leaderboard.views.panel.base import bound, panel, saved, show
from leaderboard.views.panel.forms.base import Form
from leaderboard.views.panel.forms.fields import FilesField
from leaderboard.views.panel.forms.metrics import MetricsField
from leaderboard.views.panel.gold import board_of


def _metrics_field() -> MetricsField:
    return MetricsField(
        label="What is rated",
        help_text="One metric per line, such as “fluency”, or “fluency | Fluency | minimum 1 | maximum 5”. "
        "You can also add “| lower is better”.",
        required=True,
    )


class RatingsForm(Form):
    metrics = _metrics_field()
    tables = FilesField(
        label="Tables of ratings",
        help_text="CSV or Excel. Choose all of them at once, since they replace the earlier ratings.",
    )
    ranks = forms.BooleanField(
        label="Rank this board by the first of these metrics",
        help_text="Entries that are not rated are then listed below, without a rank.",
        required=False,
    )

    def __init__(self, board: Board, **sent: Any) -> None:
        super().__init__(**sent)
        newest = board.golds.first() or board.current
        rank_by = newest.rank_by
        metrics = sorted(upload.list_metrics(newest), key=lambda each: each["name"] != rank_by)
        self.initial = {"metrics": metrics, "ranks": bool(rank_by)}


class SheetForm(Form):
    metrics = _metrics_field()
    entries = forms.TypedMultipleChoiceField(coerce=str, widget=forms.CheckboxSelectMultiple)
    size = forms.IntegerField(label="How many items", min_value=1, initial=100, help_text="Drawn at random.")

    def __init__(self, board: Board, **sent: Any) -> None:
        super().__init__(**sent)
        self.initial = {"metrics": upload.list_metrics(board.current)}
        rated = sorted(matching.list_entries(board), key=lambda entry: entry.team.name.casefold())
        self.offered = {entry.public_id: entry for entry in rated if not entry.withdrawn}
        choices = [(key, f"{e.team}, entry {e.number}: {e}") for key, e in self.offered.items()]
        self.fields["entries"].choices = choices  # type: ignore[attr-defined]


@panel
def overview(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    listed = [(board, upload.list_metrics(board.current)) for board in boards.for_challenge(viewer.challenge)]
    return show(request, "ratings", viewer, listed=listed)


@panel
def board_ratings(request: HttpRequest, viewer: Viewer, track: str, phase: str) -> HttpResponse:
    board = board_of(viewer, track, phase)
    form = bound(request, RatingsForm, board)

    def save() -> tuple[str, str]:
        files, metrics, ranks = map(form.cleaned_data.__getitem__, ("tables", "metrics", "ranks"))
        upload.add(board, files, metrics, metrics[0]["name"] if ranks else "", viewer.user)
        message = "The ratings are stored. The board shows them once you switch to their version."
        return message, request.path

    if response := saved(request, form, save):
        return response
    newest = board.golds.first() or board.current
    versions = list(filter(None, map(summary.summarize, dict.fromkeys([newest, board.current]))))
    return show(request, "board_ratings", viewer, board=board, form=form, versions=versions)


@panel
def table(request: HttpRequest, viewer: Viewer, track: str, phase: str, number: int) -> HttpResponse:
    gold = board_of(viewer, track, phase).golds.filter(number=number).first()
    return download(summary.write_table(gold) if gold else None)


@panel
def sheet(request: HttpRequest, viewer: Viewer, track: str, phase: str) -> HttpResponse:
    board = board_of(viewer, track, phase)
    form = bound(request, SheetForm, board)
    if form.is_valid():
        with errors_shown(form):
            given = form.cleaned_data
            entries = [form.offered[key] for key in dict.fromkeys(given["entries"])]
            names = [metric["name"] for metric in given["metrics"]]
            return download(sheets.make(board, entries, given["size"], names, viewer.user))
    return show(request, "rating_sheet", viewer, board=board, form=form)


routes = [
    path("", overview, name="panel-ratings"),
    path("<track>/<phase>/", board_ratings, name="panel-board-ratings"),
    path("<track>/<phase>/sheet/", sheet, name="panel-rating-sheet"),
    path("<track>/<phase>/<int:number>/ratings.csv", table, name="panel-ratings-csv"),
]
