"""Analysing files from Python, as `goldboard analyse` does."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from scoring.analyses.catalogue import analysis_named
from scoring.analyses.result import Result
from scoring.analyses.study import Study, System
from scoring.entries import Entries, read_entries
from scoring.files import File, Source, as_file
from scoring.findings import input_error, quote, suggestion
from scoring.formats.archives import unpack
from scoring.formats.text import decode
from scoring.testset import TestSet

_EXTENSIONS = re.compile(r"(?<=.)(\.(txt|tsv|csv|jsonl?|gz|zip))+$", re.IGNORECASE)
_TEAM = (
    re.compile(r"(.+)/.*"),
    re.compile(
        r"(.*?[^\W_])[\W_]+(?:entry|run|submission|sub|system|sys|v)[\W_]*\d+(?:[\W_].*)?", re.IGNORECASE
    ),
    re.compile(r"(team[\W_]*[a-z]?\d+)(?:\D.*)?", re.IGNORECASE),
)
_BASELINE = re.compile(r"team[\W_]*[a-z]?0+|(.*[\W_])?baseline([\W_\d].*)?", re.IGNORECASE)


def team_of(name: str) -> str:
    """team3-entry2, Acme_run1 and Acme/output are of team3 and Acme. Any other name is a team of its own."""
    return next((match[1] for pattern in _TEAM if (match := pattern.fullmatch(name))), name)


def study(
    test_set: TestSet,
    entries: Entries,
    *,
    teams: Mapping[str, str] | None = None,
    descriptions: Source | None = None,
    **settings: Any,
) -> Study:
    """A study of entry files, named after them. Raises InputError with the errors of all that are refused.

    `teams` gives the team of any entry whose name does not tell. `settings` are those of `Study`.
    """
    read = list(read_entries(test_set, entries))
    names, teams = _short([entry.name for entry in read]), teams or {}
    for name in teams:
        if name not in {*names, *(entry.name for entry in read)}:
            raise input_error("", f"There is no entry {quote(name)}{suggestion(name, names)}", "")
    systems = []
    for name, entry in zip(names, read, strict=True):
        team = teams.get(name) or teams.get(entry.name) or team_of(name)
        systems.append(System(name, team, entry, baseline=bool(_BASELINE.fullmatch(team))))
    if descriptions is not None:
        systems = _described(systems, as_file(descriptions))
    return Study(test_set, systems, **settings)


def _short(names: list[str]) -> list[str]:
    """Without extensions, and with one folder at most, unless that makes two names one."""
    short = [_EXTENSIONS.sub("", "/".join(Path(name).parts[-2:])) for name in names]
    times = Counter(short)
    return [name if times[brief] > 1 else brief for name, brief in zip(names, short, strict=True)]


def _described(systems: list[System], folder: File) -> list[System]:
    """A description is a text file named after its entry, or else its team."""
    wanted = {name for system in systems for name in (system.name, system.team)}
    files = {Path(member.name).stem: member for member in unpack(folder) if member.data.strip()}
    texts = {name: decode(file).strip() for name, file in files.items() if name in wanted}
    return [replace(s, description=texts.get(s.name) or texts.get(s.team, "")) for s in systems]


def analyse(name: str, study: Study, *, text: bool = False, **parameters: Any) -> Result:
    """One analysis of the catalogue. Its `table` is a DataFrame, without utterance text unless asked."""
    return analysis_named(name, study.task).run(study, parameters, text=text)
