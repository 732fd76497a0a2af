"""The data that a viewer may download for a board, and the starter kit made of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import PurePosixPath

from django.db.models import prefetch_related_objects
from django.template.loader import render_to_string

from leaderboard.models import Board, Download, Gold, Phase, StoredFile, Track
from leaderboard.models.gold import Overlap
from leaderboard.services import audit, boards
from leaderboard.services.access.visibility import BoardAccess, Viewer
from leaderboard.services.gold import commands, overlaps, release
from scoring.files import File
from scoring.outside.metrics import make_metrics
from scoring.tasks import task_class


@dataclass(frozen=True)
class DownloadFile:
    key: str
    title: str
    file: StoredFile | release.DerivedFile

    @property
    def name(self) -> str:
        """Named for what it is, since the organizer's own files may share a name."""
        if self.key.startswith("extra"):
            return f"{self.key}-{self.file.name}"
        return self.key + "".join(PurePosixPath(self.file.name).suffixes[-1:])


def _list_given(board: Board, extras: Iterable[Download] | None = None) -> list[tuple[str, str, StoredFile]]:
    """The organizer's own files for teams."""
    track, gold = board.track, board.current
    extras = track.downloads.select_related("file").order_by("pk") if extras is None else extras
    given = [
        ("train", "Training data", gold.train),
        ("dev", "Development data", track.dev),
        ("ontology", "Ontology", gold.ontology),
        ("dictionaries", "Slot dictionaries", gold.dictionaries),
        *((f"extra{number}", each.file.name, each.file) for number, each in enumerate(extras, 1)),
    ]
    return [(key, title, file) for key, title, file in given if file]


def find_overlaps(board: Board) -> list[tuple[StoredFile, str, Board]]:
    """Each of a board's downloads that holds test items, the `Overlap.Kind`, and whose items they are."""
    return find_all_overlaps([board])[board.pk]


def find_all_overlaps(listed: Sequence[Board]) -> dict[int, list[tuple[StoredFile, str, Board]]]:
    """`find_overlaps` for boards of one challenge, by their ids, in a fixed number of queries."""
    prefetch_related_objects(listed, "gold__train", "gold__ontology", "gold__dictionaries", "track__dev")
    tracks = {board.track_id for board in listed}
    extras = list(Download.objects.filter(track__in=tracks).select_related("file").order_by("pk"))
    files = {
        board.pk: [
            file for _, _, file in _list_given(board, (d for d in extras if d.track_id == board.track_id))
        ]
        for board in listed
    }
    distinct = list({file.sha256: file for own in files.values() for file in own}.values())
    tests = []
    if distinct:
        golds = Gold.objects.filter(board__track__challenge=listed[0].track.challenge_id)
        golds = golds.exclude(board__phase__kind=Phase.Kind.DEVELOPMENT)
        tests = list(golds.select_related(*(f"board__{name}" for name in boards.RELATED)))
    kinds = overlaps.get_overlaps(distinct, tests)

    return {
        board.pk: [
            (file, kind, gold.board)
            for file, gold in product(files[board.pk], tests)
            if (kind := _interpret(kinds[file.sha256, gold.pk], board, file, gold)) != Overlap.Kind.NONE
        ]
        for board in listed
    }


def _interpret(kind: str, board: Board, file: StoredFile, gold: Gold) -> str:
    """What was measured, in the light of what the organizer gives this file as."""
    is_labelled = file.sha256 in (each.sha256 for each in (board.current.train, board.track.dev) if each)
    # Such data has labels by its purpose, even if they are coded in a way that was not recognized.
    if is_labelled and not gold.is_custom and kind in (Overlap.Kind.INPUTS, Overlap.Kind.DOUBTFUL):
        return Overlap.Kind.LABELS
    if kind == Overlap.Kind.DOUBTFUL and file.sha256 in board.track.confirmed_files:
        return Overlap.Kind.NONE if gold.is_custom else Overlap.Kind.INPUTS
    return kind


def find_secret_hashes(board: Board) -> set[str]:
    """Of its downloads that hold test labels, or may."""
    return {file.sha256 for file, kind, _ in find_overlaps(board) if kind != Overlap.Kind.INPUTS}


def _may_have(viewer: Viewer, kind: str, board: Board) -> bool:
    access = BoardAccess(viewer, board)
    if kind == Overlap.Kind.INPUTS and board.phase.kind == Phase.Kind.POST and boards.is_embargoed(board):
        return True  # The phase that has yet to publish its results on these items decides.
    return access.sees_inputs if kind == Overlap.Kind.INPUTS else access.sees_labels


def list_files(access: BoardAccess) -> list[DownloadFile]:
    board, viewer, gold = access.board, access.viewer, access.board.current
    listed = []
    if viewer.has_data_access:
        found = [] if viewer.organizer else find_overlaps(board)
        withheld = {file.sha256 for file, kind, other in found if not _may_have(viewer, kind, other)}
        listed += [DownloadFile(*given) for given in _list_given(board) if given[2].sha256 not in withheld]
        if (
            gold.classes
            and board.track.public_classes
            and (viewer.organizer or board.phase.state != "upcoming")
        ):
            listed.append(DownloadFile("classes", "List of classes", gold.classes))
    elif access.sees_labels and gold.ontology:
        listed.append(DownloadFile("ontology", "Ontology", gold.ontology))
    # Files in the gold's own order could tell more than the organizer's do.
    has_inputs = not gold.is_custom and (board.track.inputs == Track.Inputs.SITE or access.sees_labels)
    if access.sees_inputs and has_inputs:
        listed.append(DownloadFile("inputs", "Test inputs", gold.inputs))
        listed.append(DownloadFile("sample-entry", "Sample entry", gold.sample))
    if access.sees_labels:
        listed.append(DownloadFile("gold", "Test labels", release.get_labels_file(board)))
        if board.test_set.private_share:
            split = release.get_split_file(gold)
            listed.append(DownloadFile("split", "Which items are public and which private", split))
    return listed


def describe_kit(access: BoardAccess, files: list[DownloadFile]) -> dict[str, object]:
    board, viewer = access.board, access.viewer
    found = find_overlaps(board) if viewer.has_data_access and not viewer.organizer else []
    task = task_class(board.current.task)
    return {
        "board": board,
        "offers": files,
        "has_unchecked": any(kind == Overlap.Kind.UNCHECKED for _, kind, _ in found),
        "entry_format": task.entry_format,
        "metric": {**task.metrics, **make_metrics(board.current.outside_metrics)}.get(board.metric),
        "steps": commands.list_steps(board, {each.key: each.name for each in files}),
    }


def _read(access: BoardAccess, download: DownloadFile) -> bytes:
    board = access.board
    if download.key == "gold" and access.viewer.organizer:
        audit.record(board.challenge, access.viewer.user, f"Downloaded gold {board.current} of “{board}”")
    return download.file.read().data


def build_kit(access: BoardAccess) -> File:
    board, files = access.board, list_files(access)
    members = {each.name: _read(access, each) for each in files}
    members["README.md"] = render_to_string("tracks/kit.md", describe_kit(access, files)).encode()
    return File.zipped(f"{board.challenge.slug}-{board.track.slug}.zip", members)


def download_file(access: BoardAccess, key: str) -> File | None:
    return next(
        (File(each.name, _read(access, each)) for each in list_files(access) if each.key == key), None
    )
