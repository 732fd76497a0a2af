"""The report of a phase, for its organizers."""

from collections.abc import Collection
from dataclasses import asdict

from django.http import Http404
from msgspec.structs import replace

from leaderboard.models import Job, Part, Phase
from leaderboard.services import audit, boards
from leaderboard.services.access.visibility import BoardAccess, Viewer
from leaderboard.services.analyses import jobs
from leaderboard.services.analyses.entries import VisibleEntries
from leaderboard.services.analyses.spec import AnalysisSpec, EntrySpec, OverallSpec, TrackSpec
from leaderboard.services.errors import Conflict
from leaderboard.services.jobs.kinds import BuildReport
from leaderboard.services.results import overall_export, overall_ranking
from leaderboard.services.results.overall_table import OverallTable
from scoring.files import File


def start(viewer: Viewer, phase: str, options: Collection[str]) -> Job:
    """The job that builds the report for the entries and gold as they are now, or has built it.

    The options are text, names, private, skip_oracle and pdf.
    """
    found = next((each for each in viewer.challenge.phases.all() if each.slug == phase), None)
    if found is None or not viewer.organizer:
        raise Http404
    spec = _spec(viewer, found, options)
    if not spec.tracks:
        raise Conflict(f"“{found}” has no scored entries to report on.")
    job, made = jobs.start(BuildReport, spec, viewer)
    if made:
        audit.record(viewer.challenge, viewer.user, f"Built a report: {get_title(job)}")
    return job


def _spec(viewer: Viewer, phase: Phase, options: Collection[str]) -> AnalysisSpec:
    challenge, part = viewer.challenge, Part.PRIVATE.value if "private" in options else None
    tracks = [
        BoardAccess(viewer, board, part) for board in boards.for_challenge(challenge).filter(phase=phase)
    ]
    title = f"{challenge}: {phase}"
    if any(access.board.test_set.private_share for access in tracks):
        title += f" ({tracks[0].part} part)"
    given = {name: ["yes"] for name in ("text", "skip_oracle", "pdf") if name in options}
    given |= {"title": [title], "file": [f"{challenge.slug}-{phase.slug}-report.zip"]}
    # A report is written to be published, so anonymous teams stay so unless the organizer says otherwise.
    specs = [_track(VisibleEntries(access, public_names="names" not in options)) for access in tracks]
    if "text" not in options:
        specs = [replace(spec, private_columns=False) for spec in specs]
    naming = viewer if "names" in options else Viewer(challenge)
    every_board = [access.board for access in tracks]
    overall = [
        _overall(OverallTable(viewer, ranking, own, part, naming))
        for ranking in challenge.overall_rankings.prefetch_related("terms")
        for own in overall_ranking.list_phases(ranking, every_board).values()
    ]
    return AnalysisSpec("report", [spec for spec in specs if spec.entries], given, overall)


def _track(entries: VisibleEntries) -> TrackSpec:
    texts = entries.access.board.entries.values(
        "public_id", "description", "team__paper_url", "team__code_url"
    )
    by_id = {each["public_id"]: each for each in texts}

    def describe(entry: EntrySpec) -> EntrySpec:
        if not entries.naming.sees_names(entries.authors[entry.id]):
            return entry
        own = by_id[entry.id]
        links = {"paper_url": own["team__paper_url"], "code_url": own["team__code_url"]}
        return replace(entry, description=own["description"], **links)

    return TrackSpec.of(entries.access, list(map(describe, entries.competing(entries.all))), entries.note)


def _overall(table: OverallTable) -> OverallSpec:
    return OverallSpec(
        table.ranking.slug,
        table.ranking.title,
        overall_export.describe(table),
        overall_export.list_records(table),
        list(map(asdict, overall_export.print_columns(table))),
    )


def get_title(job: Job) -> str:
    return job.arguments["order"]["given"]["title"][0]


def get_job(viewer: Viewer, public_id: str) -> Job:
    job = viewer.challenge.jobs.filter(kind=BuildReport.kind, public_id=public_id).first()
    if job is None or not viewer.organizer:
        raise Http404
    return job


def read_file(job: Job) -> File | None:
    return job.output.read() if job.output else None
