"""Tracks and phases."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from leaderboard.models import Phase, Track
from leaderboard.services import boards
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.challenges import deletion, doubtful_downloads, phases, tracks
from leaderboard.services.results import publishing
from leaderboard.views.panel.base import bound, button, link, panel, saved, show
from leaderboard.views.panel.forms.phases import PhaseForm
from leaderboard.views.panel.forms.tracks import TrackForm


@panel
def setup(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    challenge = viewer.challenge
    found = {(board.track_id, board.phase_id): board for board in boards.for_challenge(challenge)}
    every_phase = list(challenge.phases.all())
    rows = [
        (track, [(phase, found.get((track.pk, phase.pk))) for phase in every_phase])
        for track in challenge.tracks.all()
    ]
    return show(request, "setup", viewer, rows=rows, phases=every_phase)


def _after_adding(viewer: Viewer) -> str:
    """In a draft, the checklist says what comes next."""
    return link(viewer, "home" if viewer.challenge.draft else "setup")


@panel
def new_track(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    form = bound(request, TrackForm, Track(challenge=viewer.challenge))

    def save() -> tuple[str, str]:
        made = tracks.create(viewer.challenge, *form.split(), viewer.user)
        added = f"The track “{made}” is added. Teams see it once it has gold."
        if made.live and not form.cleaned_data["live"]:
            added += " It is evaluated live, since in a download the later turns would answer the task."
        return added, _after_adding(viewer)

    intro = "The hidden test set comes in a later step. Do not give it here: teams download these files."
    return saved(request, form, save) or show(
        request, "form", viewer, form=form, title="Add a track", intro=intro, back=link(viewer, "setup")
    )


@panel
def track(request: HttpRequest, viewer: Viewer, track: str) -> HttpResponse:
    row = get_object_or_404(viewer.challenge.tracks, slug=track)
    form, back = bound(request, TrackForm, row), link(viewer, "setup")

    def save() -> tuple[str, str]:
        added = tracks.update(row, *form.split(), viewer.user)
        waiting = [gold for gold in added if gold.board.gold != gold]
        if not waiting:
            return "Saved.", back
        first, names = waiting[0], " and ".join(f"“{gold.board}”" for gold in waiting)
        return (
            f"Saved. The new settings take effect in {names} when you switch to the new version of the gold.",
            link(viewer, "version", first.board.track.slug, first.board.phase.slug, first.number),
        )

    return saved(request, form, save) or show(
        request, "form", viewer, form=form, title=f"Track: {row}", back=back
    )


@panel
def confirm_download(request: HttpRequest, viewer: Viewer, track: str, sha256: str) -> HttpResponse:
    row = get_object_or_404(viewer.challenge.tracks, slug=track)
    if not (found := doubtful_downloads.find(row, sha256)):
        raise Http404
    file, other = found
    if request.method != "POST":
        return show(request, "confirm_download", viewer, own_track=row, file=file, other=other)
    doubtful_downloads.confirm(row, file, viewer.user)
    messages.success(request, f"{file} is no longer taken for test labels.")
    return redirect(link(viewer, "home"))


@panel
def new_phase(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    challenge = viewer.challenge
    form = bound(
        request, PhaseForm, Phase(challenge=challenge, title="" if challenge.phases.exists() else "Test")
    )

    def save() -> tuple[str, str]:
        made = phases.create(challenge, form.values(), viewer.user)
        return f"The phase “{made}” is added. It needs gold for each track that it has.", _after_adding(
            viewer
        )

    return saved(request, form, save) or show(
        request, "form", viewer, form=form, title="Add a phase", back=link(viewer, "setup")
    )


@panel
def phase(request: HttpRequest, viewer: Viewer, phase: str) -> HttpResponse:
    row = get_object_or_404(viewer.challenge.phases, slug=phase)
    form, back = bound(request, PhaseForm, row), link(viewer, "setup")

    def save() -> tuple[str, str]:
        others = " and ".join(f"“{other}”" for other in phases.update(row, form.values(), viewer.user))
        return f"Saved, also for {others} on the same items." if others else "Saved.", back

    warning = ""
    if row.final:
        warning = "Its results are published, so only its title can change unless you retract them."
    elif tied := " and ".join(f"“{other}”" for other in publishing.linked_phases(row).exclude(pk=row.pk)):
        warning = (
            f"It scores the same items as {tied}. A change to Scores or the private part applies there too."
        )
    return saved(request, form, save) or show(
        request, "form", viewer, form=form, title=f"Phase: {row}", warning=warning, back=back
    )


@button
def delete_track(request: HttpRequest, viewer: Viewer, track: str) -> str:
    deletion.delete(get_object_or_404(viewer.challenge.tracks, slug=track), viewer.user)
    return "The track is deleted."


@button
def delete_phase(request: HttpRequest, viewer: Viewer, phase: str) -> str:
    deletion.delete(get_object_or_404(viewer.challenge.phases, slug=phase), viewer.user)
    return "The phase is deleted."
