"""The commands that run a competition's scoring programs, unchanged, for its imported tracks."""

import shlex
from pathlib import Path, PurePosixPath

from django.conf import settings

from leaderboard.models import Challenge
from leaderboard.services.codabench.translation import Translation

MISSING = "YOUR-"
UNZIP = ("python3", "-m", "zipfile", "-e")


def list_commands(
    translation: Translation, challenge: Challenge, bundle: Path, root: PurePosixPath, *, is_packed: bool
) -> list[str]:
    """The programs stay in the organizer's `bundle`, where `root` is the folder of competition.yaml."""
    unpacking, scoring = [], []
    folder = bundle if bundle.is_dir() else bundle.parent
    if is_packed:
        folder = Path(f"{challenge.slug}-bundle")
        unpacking.append((*UNZIP, _spell(bundle), _spell(folder)))
    for place, track in enumerate(translation.tracks):
        options = {}
        for slug, phase in translation.phases.items():
            if place >= len(phase.tasks):
                continue
            task = phase.tasks[place]
            program = f"{MISSING}PROGRAM"
            if path := translation.find(task.program):
                program = _spell(folder / root / path)
                if path.suffix.lower() == ".zip":
                    packed, program = program, f"{challenge.slug}-programs/{path.with_suffix('')}"
                    unpacking.append((*UNZIP, packed, program))
            ref = () if translation.find(task.reference) else ("--ref", f"{MISSING}GOLD-OF-{slug}")
            options[slug] = ("--program", program, *ref)
        start = ("goldboard", "scorer", "--url", settings.PUBLIC_URL, challenge.slug, track)
        if len(set(options.values())) == 1:
            scoring.append((*start, *options.popitem()[1]))
        else:
            scoring += [(*start, "--phase", slug, *own) for slug, own in options.items()]
    return list(map(shlex.join, [*dict.fromkeys(unpacking), *scoring]))


def _spell(path: Path) -> str:
    """So that no program takes it for an option."""
    return f"./{path}" if str(path).startswith("-") else str(path)
