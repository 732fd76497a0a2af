"""The demo's multilingual challenge: the same requests in five languages, with a file for each."""

import csv
import io
import random
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

import msgspec

from leaderboard.services.bundles.source import MANIFEST
from leaderboard.services.demo.challenges import SEED, SIMULATED, Files, day, deadline
from scoring.files import File

INTENTS = ("weather", "directions", "hotel")
REQUESTS = {
    "de": ("Wie wird das Wetter {} in {}?", "Wie komme ich {} nach {}?", "Ich brauche {} ein Zimmer in {}."),
    "en": ("What is the weather {} in {}?", "How do I travel {} to {}?", "I need a room {} in {}."),
    "es": ("¿Qué tiempo hará {} en {}?", "¿Cómo llego {} a {}?", "Necesito una habitación {} en {}."),
    "fr": ("Quel temps fera-t-il {} à {} ?", "Comment aller {} à {} ?", "Il me faut une chambre {} à {}."),
    "zh": ("{}{}的天气怎么样？", "{}怎么去{}？", "我{}要在{}订一个房间。"),
}
DAYS = ("today", "tomorrow", "monday", "friday")
DAY_WORDS = {
    "de": ("heute", "morgen", "am Montag", "am Freitag"),
    "en": ("today", "tomorrow", "on Monday", "on Friday"),
    "es": ("hoy", "mañana", "el lunes", "el viernes"),
    "fr": ("aujourd'hui", "demain", "lundi", "vendredi"),
    "zh": ("今天", "明天", "周一", "周五"),
}
CITIES = (
    "Oslo",
    "Lima",
    "Quito",
    "Accra",
    "Dakar",
    "Kyoto",
    "Porto",
    "Riga",
    "Perth",
    "Pune",
    "Cali",
    "Graz",
)
ITEMS = list(product(range(len(INTENTS)), range(len(DAYS)), CITIES))
TRACKS = {"intent": (0, INTENTS), "day": (1, DAYS)}
"""Which part of an item is the label, and the names of the classes."""
ERROR_RATES = {
    "Kestrel": {"de": 0.08, "en": 0.04, "es": 0.1, "fr": 0.09, "zh": 0.3},
    "Heron": {"de": 0.14, "en": 0.1, "es": 0.12, "fr": 0.13, "zh": 0.15},
    "Wren": {"de": 0.2, "en": 0.09, "es": 0.25, "fr": 0.22, "zh": 0.4},
    "Tern": {"de": 0.35, "en": 0.25, "es": 0.33, "fr": 0.4, "zh": 0.45},
    "Crane": {"en": 0.12, "zh": 0.03},
}


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([("id", "text", "label"), *rows])
    return text.getvalue().encode()


def _pack(chance: random.Random, track: str, errors: Mapping[str, float]) -> bytes:
    place, classes = TRACKS[track]
    files = {}
    for language, rate in errors.items():
        rows = []
        for number, (intent, when, city) in enumerate(ITEMS):
            text = REQUESTS[language][intent].format(DAY_WORDS[language][when], city)
            label = (intent, when)[place] + (chance.random() < rate) * chance.randrange(1, len(classes))
            rows.append((f"r{number}", text, classes[label % len(classes)]))
        files[f"{language}.csv"] = _csv(rows)
    return File.zipped("", files).data


def bundle() -> Files:
    chance = random.Random(SEED)
    files = {f"{track}.zip": _pack(chance, track, dict.fromkeys(REQUESTS, 0)) for track in TRACKS}
    entries = []
    for track, (team, errors) in product(TRACKS, ERROR_RATES.items()):
        path = f"entries/{track}/{team.lower()}.zip"
        files[path] = _pack(chance, track, errors)
        received = day(-chance.randrange(1, 14))
        entries.append({"team": team, "track": track, "phase": "test", "file": path, "received": received})
    common = {"task": "classification", "rank_by": "f1_macro:mean"}
    manifest = {
        "slug": "languages",
        "title": "Travel requests in five languages (simulated)",
        "summary": "Each language has its own board, a team may enter only some, and an overall ranking "
        "combines the two tracks.",
        "description": SIMULATED,
        "tracks": [
            {"slug": "intent", "title": "What is asked", **common},
            {"slug": "day", "title": "For which day", **common},
        ],
        "phases": [
            {
                "slug": "test",
                "opens": day(-14),
                "closes": deadline(365),
                "scores": "public",
                "private_share": 0.3,
                "gold": {track: f"{track}.zip" for track in TRACKS},
            }
        ],
        "overall": [{"slug": "all", "title": "Overall", "tracks": list(TRACKS)}],
        "entries": entries,
    }
    return files | {MANIFEST: msgspec.toml.encode(manifest)}
