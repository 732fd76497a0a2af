"""Human ratings: uploading them, their raters' agreement, and blind sheets."""

from typing import Any

from django import forms
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from leaderboard.http import download
from leaderboard.models import Board
from leaderboard.services import boards
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.ratings import sheets, summary, upload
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
    entries: forms.ModelMultipleChoiceField = forms.ModelMultipleChoiceField(None, to_field_name="public_id")
    size = forms.IntegerField(label="How many items", min_value=1, initial=100, help_text="Drawn at random.")

    def __init__(self, board: Board, **sent: Any) -> None:
        super().__init__(**sent)
        self.initial = {"metrics": upload.list_metrics(board.current)}
        self.offered = board.entries.scored().filter(withdrawn=None)
        self.fields["entries"].queryset = self.offered  # type: ignore[attr-defined]

    def boxes(self) -> SafeString:
        """A widget renders a template for each, which takes seconds on a long board."""
        ticked = set(self["entries"].data or ())
        listed = self.offered.order_by(Lower("team__name"), "received")
        rows = listed.values_list("public_id", "team__name", "number", "name", "file__name")
        return format_html_join(
            "",
            '<label class="choice"><input type="checkbox" name="entries" value="{}"{}> {}</label>',
            (
                (key, " checked" if key in ticked else "", f"{team}, entry {number}: {name or file}")
                for key, team, number, name, file in rows
            ),
        )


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
            names = [metric["name"] for metric in given["metrics"]]
            return download(sheets.make(board, list(given["entries"]), given["size"], names, viewer.user))
    return show(request, "rating_sheet", viewer, board=board, form=form)


urlpatterns = [
    path("", overview, name="panel-ratings"),
    path("<track>/<phase>/", board_ratings, name="panel-board-ratings"),
    path("<track>/<phase>/sheet/", sheet, name="panel-rating-sheet"),
    path("<track>/<phase>/<int:number>/ratings.csv", table, name="panel-ratings-csv"),
]
