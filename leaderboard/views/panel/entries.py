"""Every entry of a challenge, and those that organizers make."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from leaderboard.models import Entry
from leaderboard.services import boards
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.challenges import baselines
from leaderboard.services.entries import changes, moderation
from leaderboard.services.errors import UserError
from leaderboard.views.base import paged
from leaderboard.views.panel.base import bound, button, link, panel, saved, show
from leaderboard.views.panel.forms.entries import EntryForm, EntrySearch
from leaderboard.views.panel.gold import board_of


def _entry(viewer: Viewer, entry: str) -> Entry:
    return get_object_or_404(moderation.find_entries(viewer.challenge), public_id=entry)


@panel
def entry_list(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    search = EntrySearch(viewer.challenge, request.GET)
    rows = paged(request, moderation.find_entries(viewer.challenge, moderation.Filter(**search.wanted())))
    listed = moderation.find_copies(viewer.challenge, list(rows))
    waiting = any(entry.waiting for entry in rows)
    return show(request, "entries", viewer, search=search, rows=rows, listed=listed, waiting=waiting)


@panel
def entry(request: HttpRequest, viewer: Viewer, entry: str) -> HttpResponse:
    found = _entry(viewer, entry)
    return show(
        request,
        "entry",
        viewer,
        entry=found,
        same_as=moderation.find_copies(viewer.challenge, [found])[0][1],
        destinations=changes.list_destinations(found),
    )


@button
def move(request: HttpRequest, viewer: Viewer, entry: str) -> str:
    found = _entry(viewer, entry)
    target = next(
        (b for b in changes.list_destinations(found) if b.track.slug == request.POST.get("track")), None
    )
    if target is None:
        raise UserError("Choose another track of the same task that has gold in this phase.")
    changes.move(found, target, viewer.user)
    return f"The entry is now in “{target}”, and is scored there."


@button
def withdraw(request: HttpRequest, viewer: Viewer, entry: str) -> str:
    moderation.withdraw(_entry(viewer, entry), viewer.user)
    return "The entry is withdrawn. Its file is kept."


@button
def restore(request: HttpRequest, viewer: Viewer, entry: str) -> str:
    if moderation.restore(_entry(viewer, entry), viewer.user):
        return "The entry competes again, but not as a final entry: its team has chosen another meanwhile."
    return "The entry competes again."


@button
def choose(request: HttpRequest, viewer: Viewer, entry: str) -> str:
    chosen = request.POST.get("chosen") == "yes"
    moderation.choose(_entry(viewer, entry), chosen, viewer.user)
    return "This is now a final entry." if chosen else "This is no longer a final entry."


@panel
@require_POST
def delete(request: HttpRequest, viewer: Viewer, entry: str) -> HttpResponse:
    baselines.delete(_entry(viewer, entry), viewer.user)
    messages.success(request, "The baseline is deleted.")
    return redirect(link(viewer, "entries"))


@panel
def new_entry(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    form = bound(request, EntryForm, viewer.challenge)

    def save() -> tuple[str, str]:
        data = form.cleaned_data
        follows_gold = data["follows"] == "gold"
        made = baselines.enter(
            data["board"], data["file"], data["team"], data["name"], follows_gold, viewer.user
        )
        return "It is entered, and uses no quota.", made.get_absolute_url()

    if response := saved(request, form, save):
        return response
    built_in = [
        baselines.get_status(board)
        for board in boards.for_challenge(viewer.challenge)
        if baselines.is_available(board)
    ]
    return show(
        request,
        "new_entry",
        viewer,
        form=form,
        built_in=built_in,
        waiting=any(each.waiting for each in built_in),
    )


@button
def start_baseline(request: HttpRequest, viewer: Viewer, track: str, phase: str) -> str:
    baselines.start(board_of(viewer, track, phase), viewer.user)
    return "A worker is making the baseline's entry."
