"""Importing a bundle, whether it is Goldboard's, Codabench's or CodaLab's."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from leaderboard.models import Challenge, User
from leaderboard.services import audit, boards
from leaderboard.services.bundles import load, source
from leaderboard.services.codabench.commands import MISSING, list_commands
from leaderboard.services.codabench.translation import Translation
from leaderboard.services.errors import UserError
from leaderboard.services.gold import downloads

DIFFERENCES = (
    "Participants and submissions are not in a bundle. Limits now count for each team and track, and a board "
    "shows each team's best entry."
)


@dataclass(frozen=True)
class Imported:
    challenge: Challenge
    notes: list[str] = field(default_factory=list)
    """What was not carried over from another platform's bundle."""
    commands: list[str] = field(default_factory=list)
    image: str = ""

    @property
    def summary(self) -> str:
        if not self.commands:
            return ""
        lines = ["What was not carried over, or has changed:", *(f"- {note}" for note in self.notes), ""]
        lines.append(
            "The bundle's scoring program runs unchanged on your own machine. Make a scorer's token, in the "
            f"panel or with `goldboard scorer-token {self.challenge.slug}`, and put it in GOLDBOARD_TOKEN. "
            "Then run this. Each scorer keeps running, so give each its own terminal."
        )
        lines += [f"  {command}" for command in self.commands]
        if any(MISSING in command for command in self.commands):
            lines.append(f"The bundle lacks what begins with {MISSING}. Write the paths of your own copies.")
        if self.image:
            lines.append(f"To use the bundle's Docker image, add --image {shlex.quote(self.image)}")
        # They quote the bundle, whose control characters would steer a terminal.
        return "\n".join("".join(filter(str.isprintable, line)) for line in lines)


def import_bundle(
    bundle: Path | IO[bytes], by: User | None = None, *, draft: bool = False, slug: str = ""
) -> Imported:
    with source.opened(bundle) as files:
        if files.manifest_path.name.lower() == source.MANIFEST:
            return Imported(load.load(files, by, draft=draft, slug=slug))
        translation = Translation(files)
    try:
        challenge = load.load(translation.open(), by, draft=draft, slug=slug)
    except UserError as error:
        raise type(error)(str(error).replace(source.MANIFEST, source.CODABENCH_MANIFEST)) from error
    path = bundle if isinstance(bundle, Path) else Path(Path(bundle.name).name)
    imported = Imported(
        challenge,
        [*translation.notes, *_list_withheld(challenge), DIFFERENCES],
        list_commands(translation, challenge, path, files.manifest_path.parent, is_packed=_is_packed(bundle)),
        translation.competition.image,
    )
    audit.record(challenge, by, imported.summary)
    return imported


def _is_packed(bundle: Path | IO[bytes]) -> bool:
    return not isinstance(bundle, Path) or not (bundle.is_dir() or bundle.suffix.lower() == ".yaml")


def _list_withheld(challenge: Challenge) -> list[str]:
    names = {
        file.name
        for board in boards.for_challenge(challenge)
        for file, _, _ in downloads.find_overlaps(board)
    }
    return [
        f"Teams do not get “{name}” yet, since it may hold a test phase's labels. The panel says what to do."
        for name in sorted(names)
    ]
