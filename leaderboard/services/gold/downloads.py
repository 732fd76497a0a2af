"""The data that a viewer may download for a board, and the starter kit made of it."""

import shlex
from dataclasses import dataclass
from pathlib import PurePosixPath

from django.conf import settings
from django.template.loader import render_to_string

from leaderboard.models import Board, Gold, Phase, StoredFile
from leaderboard.services import audit
from leaderboard.services.access.visibility import BoardAccess
from scoring.files import File
from scoring.tasks import task_class


@dataclass(frozen=True)
class DownloadFile:
    key: str
    title: str
    file: StoredFile

    @property
    def name(self) -> str:
        """Named for what it is, since the organizer's own files may share a name."""
        if self.key.startswith("extra"):
            return f"{self.key}-{self.file.name}"
        return self.key + "".join(PurePosixPath(self.file.name).suffixes[-1:])


def secret_hashes(board: Board) -> set[str]:
    """Of the challenge's test labels, which an organizer who picks the wrong file must not hand out."""
    golds = Gold.objects.filter(board__track__challenge=board.track.challenge_id)
    tests = golds.exclude(board__phase__kind=Phase.Kind.DEVELOPMENT)
    return set(tests.values_list("file__sha256", flat=True))


def list_files(access: BoardAccess) -> list[DownloadFile]:
    track, gold = access.board.track, access.board.current
    listed: list[tuple[str, str, StoredFile | None]] = []
    if access.viewer.has_data_access:
        listed += [
            ("train", "Training data", gold.train),
            ("dev", "Development data", track.dev),
            ("ontology", "Ontology", gold.ontology),
            ("dictionaries", "Slot dictionaries", gold.dictionaries),
            *(
                (f"extra{n}", each.file.name, each.file)
                for n, each in enumerate(track.downloads.order_by("pk"), 1)
            ),
        ]
        if not access.viewer.organizer:
            secret = secret_hashes(access.board)
            listed = [each for each in listed if each[2] and each[2].sha256 not in secret]
    elif access.sees_labels:
        listed.append(("ontology", "Ontology", gold.ontology))
    if access.sees_inputs:
        listed += [("inputs", "Test inputs", gold.inputs), ("sample-entry", "Sample entry", gold.sample)]
    if access.sees_labels:
        listed.append(("gold", "Test labels", gold.labels))
    return [DownloadFile(key, title, file) for key, title, file in listed if file]


def commands(board: Board, offered: list[DownloadFile]) -> dict[str, str]:
    """What to type, by purpose, in the folder of the starter kit."""
    names = {offer.key: offer.name for offer in offered}
    gold, track = board.current, board.track
    task = ["--task", gold.task, *(["--role", gold.role] if gold.role else [])]
    task += ["--ontology", names["ontology"]] if "ontology" in names else []
    task += [word for pair in gold.entry_columns.items() for word in ("--entry-column", "=".join(pair))]
    task += ["--partial"] if gold.partial else []
    entry = "my-entry" + PurePosixPath(gold.sample.name).suffix
    labelled = names.get("dev") or names.get("train") or "labelled-data"
    site = ["--url", settings.PUBLIC_URL, "--phase", board.phase.slug, board.challenge.slug, track.slug]
    found = {"Score offline, against labelled data": ["score", *task, "--gold", labelled, entry]}
    if track.live:
        found["Run your system, with your token in GOLDBOARD_TOKEN"] = ["live", *site, "my_system:answer"]
    else:
        found["Check the format offline"] = ["check", *task, "--inputs", names.get("inputs", "inputs"), entry]
        found["Submit, with your token in GOLDBOARD_TOKEN"] = ["submit", *site, entry]
    return {purpose: shlex.join(["goldboard", *words]) for purpose, words in found.items()}


def guide(board: Board, offered: list[DownloadFile]) -> dict[str, object]:
    task = task_class(board.current.task)
    return {
        "board": board,
        "offers": offered,
        "entry_format": task.entry_format,
        "metric": task.metrics.get(board.metric),
        "commands": commands(board, offered),
    }


def _read(access: BoardAccess, offer: DownloadFile) -> bytes:
    board = access.board
    if offer.key == "gold" and access.viewer.organizer:
        audit.record(board.challenge, access.viewer.user, f"Downloaded gold {board.current} of “{board}”")
    return offer.file.read().data


def kit(access: BoardAccess) -> File:
    board, offered = access.board, list_files(access)
    members = {offer.name: _read(access, offer) for offer in offered}
    members["README.md"] = render_to_string("tracks/kit.md", guide(board, offered)).encode()
    return File.zipped(f"{board.challenge.slug}-{board.track.slug}.zip", members)


def download_file(access: BoardAccess, key: str) -> File | None:
    return next(
        (File(offer.name, _read(access, offer)) for offer in list_files(access) if offer.key == key), None
    )
