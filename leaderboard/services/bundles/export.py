"""A challenge out: a bundle that imports into an empty site with the same boards."""

import shutil
import zipfile
from collections import defaultdict
from collections.abc import Callable
from typing import IO, Any, TypeVar

import msgspec
from django.core.files.storage import default_storage
from django.db import transaction

from leaderboard.models import (
    Board,
    Challenge,
    Entry,
    Grant,
    Part,
    Phase,
    StoredFile,
    Track,
    User,
    time_zones,
)
from leaderboard.models.entries import RatingSheet
from leaderboard.models.gold import GoldDraft
from leaderboard.models.tracks import FORMAT, ScoringOptions
from leaderboard.services import audit, boards
from leaderboard.services.access.visibility import BoardAccess, Viewer
from leaderboard.services.bundles import overall, schema
from leaderboard.services.bundles.source import MANIFEST
from leaderboard.services.gold import loading
from leaderboard.services.jobs import outputs, queue
from leaderboard.services.jobs.claims import Claim
from leaderboard.services.jobs.handlers import handles
from leaderboard.services.jobs.kinds import ExportChallenge
from leaderboard.services.outside.stored import find_files
from leaderboard.services.results import board_export, board_table
from leaderboard.services.teams import listing

S = TypeVar("S", bound=schema.Section)


@transaction.atomic
def start(challenge: Challenge, by: User | None) -> None:
    queue.enqueue(ExportChallenge(challenge.pk), challenge.pk, challenge)
    audit.record(challenge, by, "Asked for an export")


@handles(ExportChallenge)
def run(claim: Claim, spec: ExportChallenge) -> None:
    challenge = Challenge.objects.get(pk=spec.challenge_id)
    outputs.keep_latest(
        claim, f"{challenge.slug}.zip", lambda stream: write(challenge, stream, claim.progress)
    )


def download(challenge: Challenge, archive: StoredFile, by: User | None) -> IO[bytes]:
    audit.record(challenge, by, f"Downloaded the export {archive.sha256[:12]}, with its gold")
    return default_storage.open(archive.key)


def write(challenge: Challenge, stream: IO[bytes], progress: Callable[[float], None] | None = None) -> None:
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        writer = _Writer(archive)
        # The database is read first, so that the slow part cannot let it drift from the list of files.
        writer.challenge(challenge)
        archive.writestr("teams.csv", listing.export_csv(challenge).data)
        archive.writestr("audit-log.csv", audit.export_csv(challenge).data)
        for done, (path, stored) in enumerate(writer.files.items()):
            with default_storage.open(stored.key) as source, archive.open(path, "w") as target:
                shutil.copyfileobj(source, target)
            if progress:
                progress(done / len(writer.files))


def _section(kind: type[S], row: object, **given: Any) -> S:
    """Keys are named after the model's fields, so only those that differ are given."""
    return kind(
        **{name: given[name] if name in given else getattr(row, name) for name in kind.__struct_fields__}
    )


class _Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.files: dict[str, StoredFile] = {}
        self.corrected: dict[int, loading.OpenGold] = {}
        self.sheet_codes: dict[int, dict[str, list[str]]] = defaultdict(dict)

    def file(self, folder: str, stored: StoredFile | None) -> Any:
        if stored is None:
            return None
        path = f"{folder}/{stored.sha256[:12]}/{stored.name}"
        self.files[path] = stored
        return path

    def challenge(self, challenge: Challenge) -> None:
        # Before the entries, which are marked as official in the same commit that publishes their phase.
        phases = list(challenge.phases.all())
        every_board = boards.fetch(boards.for_challenge(challenge))
        self.corrected = {b.pk: loading.open_gold(b.current) for b in every_board if b.golds.count() > 1}
        entries = Entry.objects.filter(board__in=every_board, file__isnull=False)
        entries = entries.select_related("team", "file", "result").defer("result__breakdowns")
        grants = Grant.objects.filter(team__challenge=challenge).select_related("team", "phase", "track")
        for draft in GoldDraft.objects.filter(track__challenge=challenge).select_related("file"):
            self.file("unread-gold", draft.file)
        for sheet in RatingSheet.objects.filter(board__in=every_board):
            for code, key in sheet.rows.items():
                for owner in key["entries"]:
                    self.sheet_codes[owner][code] = key["item"]
        kept = []
        for entry in entries.prefetch_related("board__track", "board__phase"):
            if entry.status == Entry.Status.FAILED:
                self.file("failed-entries", entry.file)
            else:
                kept.append(self.entry(entry))
        bundle = _section(
            schema.Bundle,
            challenge,
            format=FORMAT,
            tracks=[self.track(track) for track in challenge.tracks.all()],
            phases=[self.phase(phase, every_board) for phase in phases],
            overall=overall.export(challenge),
            boards=[self.board(board) for board in every_board],
            teams=[_section(schema.Team, team) for team in challenge.teams.all()],
            grants=[self.grant(grant) for grant in grants.order_by("pk")],
            entries=kept,
            pages=[_section(schema.Page, page) for page in challenge.pages.all()],
            announcements=[_section(schema.Announcement, each) for each in challenge.announcements.all()],
            milestones=[_section(schema.Milestone, each) for each in challenge.milestones.all()],
            team_questions=[
                _section(schema.Question, each, team=each.team and each.team.name)
                for each in challenge.team_questions.select_related("team")
            ],
        )
        self.archive.writestr(MANIFEST, msgspec.toml.encode(bundle))

    def options(self, source: ScoringOptions) -> dict[str, Any]:
        options = {name: getattr(source, name) for name in schema.Options.__struct_fields__}
        return options | {name: self.file("data", options[name]) for name in schema.OPTION_FILES}

    def track(self, track: Track) -> schema.Track:
        downloads = [self.file("data", download.file) for download in track.downloads.all()]
        return _section(
            schema.Track, track, dev=self.file("data", track.dev), downloads=downloads, **self.options(track)
        )

    def phase(self, phase: Phase, every_board: list[Board]) -> schema.Phase:
        zone = time_zones.get_zone(phase.time_zone)
        return _section(
            schema.Phase,
            phase,
            opens=phase.opens.astimezone(zone),
            closes=phase.closes and phase.closes.astimezone(zone),
            max_daily="unlimited" if phase.max_daily is None else phase.max_daily,
            published=phase.published or phase.publishing,
            unranked_teams=[team.name for team in phase.unranked_teams.all()],
            reminded_teams=[team.name for team in phase.reminded_teams.all()],
            labels_released="nobody",
            entries_released="nobody",
            gold={b.track.slug: self.file("gold", b.current.file) for b in every_board if b.phase == phase},
        )

    def board(self, board: Board) -> schema.Board:
        test_set, declaration = board.test_set, board.current.declaration
        for gold in board.golds.exclude(pk=board.current.pk):
            self.file("other-gold-versions", gold.file)
        for part in Part.values if test_set.private_share else [Part.PUBLIC.value]:
            table = board_table.BoardTable(
                BoardAccess(Viewer(board.challenge, organizer=True), board, part, preview=False),
                board_table.Query(True),
            )
            scores = board_export.write(table, "csv")
            self.archive.writestr(f"scores/{part}/{scores.name}", scores.data)
        return _section(
            schema.Board,
            test_set,
            track=board.track.slug,
            phase=board.phase.slug,
            layout=self.file("gold", test_set.layout),
            fields=[schema.Field(name=name, role=role) for name, role in declaration.get("fields", ())],
            header=declaration.get("header", True),
            shuffled=board.current.shuffled,
            rank_by=board.current.rank_by,
            official_metric=board.official_metric,
            program=board.current.program,
            **self.options(board.current),
        )

    def grant(self, grant: Grant) -> schema.Grant:
        track = grant.track and grant.track.slug
        return _section(schema.Grant, grant, team=grant.team.name, phase=grant.phase.slug, track=track)

    def entry(self, entry: Entry) -> schema.Entry:
        board = entry.board
        file, follows_gold = self.file("entries", entry.file), entry.follows_gold
        columns = loading.get_columns(entry, board.current.entry_columns)
        gold = self.corrected.get(board.pk)
        if gold and entry.status == Entry.Status.SCORED and (read := gold.earlier_reading(entry)):
            # Only the gold in use is imported, and the file as it was sent does not fit that.
            file, follows_gold = f"entries/for-corrected-gold/{entry.public_id}.jsonl", False
            columns = {}
            self.archive.writestr(file, gold.whole.write(read.labels, file).data)
        return _section(
            schema.Entry,
            entry,
            team=entry.team.name,
            track=board.track.slug,
            phase=board.phase.slug,
            file=file,
            columns=columns,
            follows_gold=follows_gold,
            values={
                name: self.file("values", each) for name, each in find_files(entry, board.current).items()
            },
            sheet_codes=self.sheet_codes[entry.pk],
            errors=entry.result.errors if entry.result else [],
        )
