"""A competition as a bundle of our own, with a note on each thing that is not carried over."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from textwrap import shorten
from typing import Any

import msgspec
from django.utils import timezone

from leaderboard.services.bundles import source
from leaderboard.services.codabench import pages
from leaderboard.services.codabench.competition import LIVE_EVALUATION, Column, Phase, read_competition
from leaderboard.services.codabench.settings import Settings
from leaderboard.services.editing import make_slug
from leaderboard.services.errors import UserError
from scoring.formats.archives import unpack_once
from scoring.outside import CUSTOM
from scoring.problems import InputError

OPENNESS = ("hidden", "team", "public")
SAMPLE_RESULTS = re.compile(r"sample[ _-]?result|results?[ _-]?submission", re.IGNORECASE)


class Translation:
    def __init__(self, original: source.Source) -> None:
        self._original = original
        self._files: dict[str, bytes] = {}
        self.notes: list[str] = []
        settings = Settings.parse(original.manifest())
        self.competition = competition = read_competition(settings)
        self._refuse_code()
        titles = [phase.title for phase in competition.phases]
        self.phases = dict(zip(_make_slugs(titles, "phase"), competition.phases, strict=True))
        # The first task of each phase makes the first track, and so on.
        widest = max((phase.tasks for phase in competition.phases), key=len)
        titles = [task.title for task in widest] if len(widest) > 1 else ["Main"]
        self.tracks = dict(zip(_make_slugs(titles, "track"), titles, strict=True))
        self._files[source.MANIFEST] = msgspec.toml.encode(self._translate())
        if unread := sorted(set(settings.list_unread())):
            self.notes.append(f"These settings were not carried over: {', '.join(unread)}.")
        self.notes = list(dict.fromkeys(self.notes))

    def open(self) -> source.Source:
        return source.in_memory(self._files)

    def find(self, name: str) -> PurePosixPath | None:
        """A bundle that has not been packed yet has a folder in place of each zip."""
        for each in filter(None, (name, name.removesuffix(".zip"))):
            with suppress(UserError):
                return self._original.find(each)
        return None

    def _refuse_code(self) -> None:
        """No setting says that result files are taken beside code, but a sample of one does."""
        tasks = [task for phase in self.competition.phases for task in phase.tasks]
        if any(task.ingestion for task in tasks) and not any(map(SAMPLE_RESULTS.search, self._list_names())):
            raise UserError(
                f"This bundle is for code submissions, since it has an ingestion program. {LIVE_EVALUATION} "
                "If teams can send result files in place of code, delete the “ingestion_program” lines from "
                "competition.yaml and import it again."
            )

    def _list_names(self) -> Iterator[str]:
        """Of the bundle's files, and of those in its downloads."""
        yield from map(str, self._original.paths)
        downloads = {name for phase in self.competition.phases for name in phase.downloads}
        for path in filter(None, map(self.find, downloads)):
            with suppress(InputError):
                yield from (file.name for file in unpack_once(self._original.read(str(path))))

    def _copy(self, name: str) -> str:
        """The path in our bundle. Files with the same content have the same."""
        if (path := self.find(name)) is None:
            if name:
                self.notes.append(f"“{name}” is not in the bundle.")
            return ""
        file = self._original.read(str(path))
        self._files[copied := f"{file.sha256}/{file.name}"] = file.data
        return copied

    def _convert_page(self, name: str) -> str:
        if (path := self.find(name)) is None:
            if name:
                self.notes.append(f"The page “{name}” is not in the bundle.")
            return ""
        text, had_images = pages.convert(self._original.read(str(path)))
        if had_images:
            self.notes.append(f"The images of “{name}” were left out.")
        return text

    def _translate(self) -> dict[str, Any]:
        competition, metrics = self.competition, self._list_metrics()
        texts = [(title, text) for title, path in competition.pages if (text := self._convert_page(path))]
        # The site has a tab of this name already.
        overviews = [text for title, text in texts if title.lower() == "overview"]
        texts = [(title, text) for title, text in texts if title.lower() != "overview"]
        slugs = _make_slugs((title for title, _ in texts), "page")
        described = [
            f"**{each.title}.** {each.description}" for each in competition.phases if each.description
        ]
        is_short = len(competition.description) <= 300 and "\n" not in competition.description
        return {
            "format": 2,
            "slug": _make_slugs([competition.title], "challenge")[0],
            "title": competition.title[:200],
            "summary": competition.description if is_short else "",
            "description": "\n\n".join(
                [*([] if is_short else [competition.description]), *overviews, *described]
            ),
            "rules": self._convert_page(competition.terms),
            "registration": "approval" if competition.needs_approval else "open",
            "anonymous": competition.anonymous,
            "pages": [
                {"slug": slug, "title": title[:200] or slug, "text": text}
                for slug, (title, text) in zip(slugs, texts, strict=True)
            ],
            "tracks": [
                {"slug": slug, "title": title[:200], "task": CUSTOM, "metrics": metrics}
                | {"downloads": self._list_downloads(place)}
                for place, (slug, title) in enumerate(self.tracks.items())
            ],
            "phases": self._list_phases(),
        }

    def _list_metrics(self) -> list[dict[str, Any]]:
        columns = self.competition.columns
        kept: dict[str, Column] = {}
        for column in columns:
            if column.is_hidden or column.is_computed:
                reason = "it is hidden" if column.is_hidden else "the scoring program does not write it"
                self.notes.append(f"The column “{column.name}” was left out, since {reason}.")
            else:
                kept.setdefault(column.name, column)
        if not kept:
            raise UserError("The bundle's leaderboard has no visible column that its scoring program writes.")
        if columns[0].name not in kept:
            self.notes.append(f"Entries are now ranked by “{next(iter(kept))}”, not by “{columns[0].name}”.")
        return [
            {"name": each.name, "title": shorten(each.title.replace("|", "/"), 100)}
            | {"lower_is_better": each.lower_is_better, "decimals": min(each.decimals, 10)}
            for each in kept.values()
        ]

    def _list_downloads(self, place: int) -> list[str]:
        """Teams get a track's downloads at once, so those of a later phase must wait."""
        phases = [phase for phase in self.competition.phases if place < len(phase.tasks)]
        latest = max(timezone.now(), min(phase.opens for phase in self.competition.phases))
        kept: list[str] = []
        for phase in sorted(phases, key=lambda phase: phase.opens):
            for name in (*phase.downloads, phase.tasks[place].inputs):
                if not (copied := self._copy(name)) or copied in kept:
                    continue
                if phase.opens <= latest:
                    kept.append(copied)
                else:
                    self.notes.append(
                        f"“{name}” was left out, since teams would get it before “{phase.title}” opens. "
                        "Add it to the track's downloads then."
                    )
        return kept

    def _list_phases(self) -> list[dict[str, Any]]:
        listed: list[dict[str, Any]] = []
        for slug, phase in self.phases.items():
            gold = {
                track: self._copy(task.reference)
                for track, task in zip(self.tracks, phase.tasks, strict=False)
            }
            listed.append(
                {"slug": slug, "title": phase.title[:200], "opens": phase.opens, "scores": phase.scores}
                | {"gold": gold, "kind": self._choose_kind(phase, gold, listed), "private_share": 0}
                | ({"closes": phase.closes} if phase.closes else {})
                | self._translate_limits(phase)
            )
            if phase.takes_code:
                self.notes.append(
                    "Teams can send only result files now, and no code, so the test inputs must be among the "
                    f"track's downloads. {LIVE_EVALUATION}"
                )
        before = [each for each in listed if each["kind"] != "post-challenge"]
        for each in before * len(before):  # Until it has spread through all that share gold.
            sharing = [other["scores"] for other in before if _shares_gold(each["gold"], other["gold"])]
            if (scores := min(sharing, key=OPENNESS.index, default=each["scores"])) != each["scores"]:
                each["scores"] = scores
                self.notes.append(
                    f"“{each['title']}” hides its board, since a phase with the same reference data does."
                )
        return listed

    def _choose_kind(self, phase: Phase, gold: dict[str, str], earlier: list[dict[str, Any]]) -> str:
        if not earlier and len(self.phases) > 1 and phase.scores == "public":
            return "development"
        repeats_test = any(each["kind"] == "test" and _shares_gold(gold, each["gold"]) for each in earlier)
        return "post-challenge" if repeats_test and phase.title.lower().startswith("post") else "test"

    def _translate_limits(self, phase: Phase) -> dict[str, int | str]:
        given = {"max_entries": phase.max_entries, "max_daily": phase.max_daily}
        if 0 in given.values():
            self.notes.append(f"A limit of 0 submissions in “{phase.title}” was read as no limit.")
        return {name: limit or "unlimited" for name, limit in given.items() if limit is not None}


def _shares_gold(one: dict[str, str], other: dict[str, str]) -> bool:
    hashes = [{path.partition("/")[0] for path in each.values() if path} for each in (one, other)]
    return bool(hashes[0] & hashes[1])


def _make_slugs(titles: Iterable[str], fallback: str) -> list[str]:
    slugs: list[str] = []
    for title in titles:
        slugs.append(make_slug(title, fallback, slugs.__contains__))
    return slugs
