"""An entry's page, and what its team can do there."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from leaderboard.http import download
from leaderboard.models import Entry
from leaderboard.services.access import lookups
from leaderboard.services.access.visibility import BoardAccess
from leaderboard.services.entries import changes, columns, detail
from leaderboard.services.errors import Forbidden, UserError
from leaderboard.services.results.metrics import describe_metrics
from leaderboard.views import figures
from leaderboard.views.base import action, find_entry, page
from leaderboard.views.forms import DetailsForm, chosen_columns, errors_shown


def entry(request: HttpRequest, entry: str) -> HttpResponse:
    access, found = find_entry(request, entry)
    can_choose = columns.can_choose(access.viewer, found)
    if request.method == "POST":
        if not can_choose:
            raise Forbidden("Only those who sent this file can choose its columns.")
        try:
            columns.choose(found, chosen_columns(request.POST), access.viewer.user)
        except UserError as error:
            messages.error(request, str(error))
        return redirect(found)
    return page(
        request,
        "entries/entry.html",
        access,
        entry=detail.get_detail(access, found),
        waiting=found.waiting,
        questions=columns.list_questions(found) if can_choose else [],
        own=access.viewer.owns(found.team_id),
        has_file=detail.has_download(access, found),
        metrics=describe_metrics(access.board.current),
        size=access.board.current.sizes[access.part],
        compare=figures.address(access, "compare", given={"a": [found.public_id]}),
        breakdowns=figures.breakdowns(access, found, detail.get_breakdowns(access, found)),
    )


def download_file(request: HttpRequest, entry: str) -> HttpResponse:
    return download(detail.download_entry(*find_entry(request, entry)))


def _own(request: HttpRequest, entry: str) -> tuple[BoardAccess, Entry]:
    return lookups.require_owner(*find_entry(request, entry))


def describe(request: HttpRequest, entry: str) -> HttpResponse:
    access, found = _own(request, entry)
    initial = {"name": found.name, "description": found.description, "fields": found.fields}
    form = DetailsForm(access.viewer.challenge, request.POST or None, initial=initial)
    if access.board.phase.final:
        form.freeze_answers()
    if form.is_valid():
        with errors_shown(form):
            changes.describe(found, form.details())
            messages.success(request, "Saved.")
            return redirect(found)
    return page(request, "entries/describe.html", access, form=form, back=found.get_absolute_url())


@action
def choose(request: HttpRequest, entry: str) -> str:
    chosen = request.POST.get("chosen") == "yes"
    changes.choose(_own(request, entry)[1], chosen)
    return "This is now a final entry." if chosen else "This is no longer a final entry."


@action
def withdraw(request: HttpRequest, entry: str) -> str:
    refunded = changes.withdraw(_own(request, entry)[1])
    return "The entry is withdrawn, and " + (
        "your team has it back." if refunded else "stays counted in your quota."
    )
