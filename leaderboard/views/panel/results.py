"""Publishing, releasing and exporting."""

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from leaderboard.services import boards
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.bundles import export
from leaderboard.services.challenges import phases
from leaderboard.services.errors import UserError
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.kinds import ExportChallenge
from leaderboard.services.results import publish_preview, publishing
from leaderboard.views.panel.base import bound, button, panel, show
from leaderboard.views.panel.forms.phases import ReleaseForm
from leaderboard.views.panel.gold import board_of


@panel
def results(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    challenge = viewer.challenge
    previews = [
        publish_preview.get_preview(phase)
        for phase in challenge.phases.filter(boards__isnull=False).distinct()
    ]
    releases = [
        {"boards": sharing, "embargoed": boards.is_embargoed(sharing[0]), "form": ReleaseForm(test_set)}
        for test_set, sharing in publish_preview.list_test_sets(challenge).items()
    ]
    return show(
        request,
        "results",
        viewer,
        previews=previews,
        publishing=any(each.phase.publishing for each in previews),
        releases=releases,
        export=queue.latest(ExportChallenge, challenge.pk),
    )


@button
def publish(request: HttpRequest, viewer: Viewer, phase: str) -> str:
    found = get_object_or_404(viewer.challenge.phases, slug=phase)
    publishing.publish(found, viewer.user, needs_paper="needs_paper" in request.POST)
    found.refresh_from_db()
    if found.published:
        return "The results are published."
    return "The phase is closed. Its results are published as soon as nothing is left to wait for."


@button
def retract(request: HttpRequest, viewer: Viewer, phase: str) -> str:
    publishing.retract(get_object_or_404(viewer.challenge.phases, slug=phase), viewer.user)
    return "The results are not published, and nothing is released until they are."


@button
def reopen(request: HttpRequest, viewer: Viewer, phase: str) -> str:
    phases.reopen(get_object_or_404(viewer.challenge.phases, slug=phase), viewer.user)
    return "The phase's own deadline and extensions hold again."


@button
def release(request: HttpRequest, viewer: Viewer, track: str, phase: str) -> str:
    test_set = board_of(viewer, track, phase).test_set
    form = bound(request, ReleaseForm, test_set)
    if not form.is_valid():
        reasons = " ".join(map(str, form.non_field_errors()))
        raise UserError(reasons or "Choose who gets the labels, and who gets the entry files.")
    data = form.cleaned_data
    publishing.release(
        test_set, viewer.user, labels=data["labels_released"], entries=data["entries_released"]
    )
    return "The release is saved."


@button
def start_export(request: HttpRequest, viewer: Viewer) -> str:
    export.start(viewer.challenge, viewer.user)
    return "A worker is writing the export."


@panel
def download_export(request: HttpRequest, viewer: Viewer, job: str) -> FileResponse:
    archive = get_object_or_404(viewer.challenge.jobs, kind=ExportChallenge.kind, public_id=job).output
    if archive is None:
        raise Http404
    stream = export.download(viewer.challenge, archive, viewer.user)
    return FileResponse(stream, as_attachment=True, filename=archive.name)
