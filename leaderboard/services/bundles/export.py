"""A challenge out: a bundle that imports into an empty site with the same boards."""

import io
import zipfile
from datetime import timedelta, timezone
from typing import IO, Any, TypeVar

import msgspec

from leaderboard.models import Board, Challenge, Entry, Part, Phase, StoredFile, Track
from leaderboard.models.challenges import ScoringOptions
from leaderboard.services import boards, exports, tables
from leaderboard.services.bundles import schema
from leaderboard.services.bundles.source import MANIFEST
from leaderboard.services.visibility import Sight, Viewer
from leaderboard.services.working import Claim
from scoring.files import File

S = TypeVar("S", bound=schema.Section)


def run(claim: Claim, challenge_id: int) -> None:
    challenge = Challenge.objects.get(pk=challenge_id)
    buffer = io.BytesIO()
    write(challenge, buffer)
    claim.finish(output=StoredFile.keep(File(f"{challenge.slug}.zip", buffer.getvalue())))


def write(challenge: Challenge, stream: IO[bytes]) -> None:
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        _Writer(archive).challenge(challenge)


def _section(kind: type[S], row: object, **given: Any) -> S:
    """Keys are named after the model's fields, so only those that differ are given."""
    return kind(
        **{name: given[name] if name in given else getattr(row, name) for name in kind.__struct_fields__}
    )


class _Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.written: set[str] = set()

    def file(self, folder: str, stored: StoredFile | None) -> Any:
        if stored is None:
            return None
        path = f"{folder}/{stored.sha256[:12]}/{stored.name}"
        if path not in self.written:
            self.written.add(path)
            self.archive.writestr(path, stored.read().data)
        return path

    def challenge(self, challenge: Challenge) -> None:
        every_board = list(boards.of(challenge))
        entries = Entry.objects.filter(board__in=every_board, file__isnull=False)
        entries = entries.select_related("team", "file", "board__track", "board__phase")
        for entry in entries.filter(status=Entry.Status.FAILED):
            self.file("failed-entries", entry.file)
        bundle = _section(
            schema.Bundle,
            challenge,
            format=1,
            tracks=[self.track(track) for track in challenge.tracks.all()],
            phases=[self.phase(phase, every_board) for phase in challenge.phases.all()],
            boards=[self.board(board) for board in every_board],
            teams=[_section(schema.Team, team) for team in challenge.teams.all()],
            entries=[self.entry(entry) for entry in entries.exclude(status=Entry.Status.FAILED)],
            pages=[_section(schema.Page, page) for page in challenge.pages.all()],
            announcements=[_section(schema.Announcement, each) for each in challenge.announcements.all()],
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
        zone = timezone(timedelta(minutes=phase.utc_offset))
        return _section(
            schema.Phase,
            phase,
            opens=phase.opens.astimezone(zone),
            closes=phase.closes and phase.closes.astimezone(zone),
            max_daily="unlimited" if phase.max_daily is None else phase.max_daily,
            published=phase.published or phase.publishing,
            labels_released="nobody",
            entries_released="nobody",
            gold={b.track.slug: self.file("gold", b.current.file) for b in every_board if b.phase == phase},
        )

    def board(self, board: Board) -> schema.Board:
        test_set = board.test_set
        for gold in board.golds.exclude(pk=board.current.pk):
            self.file("other-gold-versions", gold.file)
        for part in Part.values if test_set.private_share else [Part.PUBLIC.value]:
            table = tables.Table(
                Sight(Viewer(board.challenge, organizer=True), board, part), tables.Query(True)
            )
            scores = exports.board(table, "csv")
            self.archive.writestr(f"scores/{part}/{scores.name}", scores.data)
        return _section(
            schema.Board,
            test_set,
            track=board.track.slug,
            phase=board.phase.slug,
            layout=self.file("gold", test_set.layout),
            official_metric=board.official_metric,
            **self.options(board.current),
        )

    def entry(self, entry: Entry) -> schema.Entry:
        board = entry.board
        file = self.file("entries", entry.file)
        return _section(
            schema.Entry,
            entry,
            team=entry.team.name,
            track=board.track.slug,
            phase=board.phase.slug,
            file=file,
        )
