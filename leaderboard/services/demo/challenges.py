"""The demo's dialogue challenges, as the files of bundles. The same seed always gives the same data."""

import random
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, timezone
from functools import partial
from typing import Any

import msgspec

from leaderboard.services.bundles.source import MANIFEST
from leaderboard.services.demo import assistant, tour

SEED = 2018
TRY_ME = "try-me.txt"
ERROR_RATES = {"Kestrel": 0.07, "Heron": 0.08, "Plover": 0.1, "Wren": 0.125, "Ibis": 0.13, "Tern": 0.2}
SIMULATED = "**Everything here is simulated.** A seeded generator made the dialogues, teams and entries."
Files = dict[str, bytes]


def day(days_from_now: int) -> datetime:
    return datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(
        days=days_from_now
    )


def deadline(days_from_now: int) -> datetime:
    return day(days_from_now).replace(
        hour=23, minute=59, second=59, tzinfo=timezone(timedelta(hours=-12), "AoE")
    )


def _entries(
    chance: random.Random, files: Files, track: str, name: str, opened: int, system: Callable[[float], bytes]
) -> list[dict[str, Any]]:
    """Each team enters twice, and does a little better the second time."""
    entries = []
    for attempt, handicap in enumerate((1.3, 1.0)):
        for team, errors in ERROR_RATES.items():
            path = f"entries/{track}/{team.lower()}{attempt + 1}-{name}"
            files[path] = system(errors * handicap)
            received = day(opened + 6 * attempt) + timedelta(minutes=chance.randrange(5 * 24 * 60))
            said = {"description": f"A simulated system with an error rate of {errors * handicap:.3f}."}
            entries.append(
                {"team": team, "track": track, "phase": "test", "file": path, "received": received} | said
            )
    return entries


def open_challenge() -> Files:
    chance = random.Random(SEED)
    gold = assistant.corpus(chance, range(1000, 1400))

    def system(errors: float) -> bytes:
        return assistant.file(assistant.predictions(chance, gold, errors))

    files = {
        "ontology.json": assistant.ontology(),
        "train.txt": assistant.file(assistant.corpus(chance, range(12))),
        "test.txt": assistant.file(gold),
        TRY_ME: system(0.12),
        **{
            f"dictionaries/{slot}.txt": "\n".join(assistant.VALUES[slot]).encode()
            for slot in ("song", "style")
        },
    }
    data = {"ontology": "ontology.json", "train": "train.txt", "downloads": [TRY_ME]}
    manifest = {
        "slug": "assistant",
        "title": "In-car assistant (simulated)",
        "summary": "Find the intent and the slots of each query. It is open: try uploading an entry.",
        "description": f"{SIMULATED}\n\nTo try it, sign up and create a team. Then download `{TRY_ME}` "
        "from a track's *Get started* page, and upload it.",
        "tracks": [
            {"slug": "intent", "title": "Intents", "task": "intent", **data},
            {
                "slug": "slots",
                "title": "Intents and slots",
                "task": "intent-slots",
                "dictionaries": "dictionaries",
                **data,
            },
        ],
        "phases": [
            {
                "slug": "test",
                "opens": day(-14),
                "closes": deadline(365),
                "scores": "public",
                "private_share": 0.4,
                "final_entries": 2,
                "gold": {"intent": "test.txt", "slots": "test.txt"},
            }
        ],
        "announcements": [
            {
                "title": "The test phase is open",
                "text": "Each team has five entries a day.",
                "created": day(-14),
            }
        ],
        "entries": [
            entry
            for track in ("intent", "slots")
            for entry in _entries(chance, files, track, "run.txt", -14, system)
        ],
    }
    return files | {MANIFEST: msgspec.toml.encode(manifest)}


def finished_challenge() -> Files:
    chance = random.Random(SEED)
    gold = tour.corpus(chance, range(1, 13))
    files = {"ontology.json": tour.ontology(), **tour.folder("test", gold)}
    files |= tour.folder("train", tour.corpus(chance, range(101, 105)))
    data = {"ontology": "ontology.json", "train": "train"}
    manifest = {
        "slug": "city-tour",
        "title": "City tour state tracking (simulated)",
        "summary": "Track what a tourist and a guide are talking about. It is finished, and its labels "
        "are released, so anyone can compare entries, build ensembles and study errors.",
        "description": SIMULATED,
        "registration": "closed",
        "tracks": [
            {"slug": "main", "title": "State tracking", "task": "dst-segments", **data},
            {"slug": "slu", "title": "Understanding the guide", "task": "slu", "role": "guide", **data},
        ],
        "phases": [
            {
                "slug": "test",
                "opens": day(-60),
                "closes": deadline(-46),
                "max_entries": 5,
                "scores": "hidden",
                "labels_released": "public",
                "entries_released": "public",
                "gold": {"main": "test", "slu": "test"},
            }
        ],
        "entries": [
            *_entries(chance, files, "main", "tracker.json", -60, partial(tour.tracker, chance, gold)),
            *_entries(chance, files, "slu", "slu.json", -60, partial(tour.understander, chance, gold)),
        ],
    }
    return files | {MANIFEST: msgspec.toml.encode(manifest)}
