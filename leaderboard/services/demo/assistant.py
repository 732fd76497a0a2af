"""A simulated corpus for intents and slots: queries to an in-car assistant, and systems of varying skill."""

import json
import random
import re
from dataclasses import dataclass

OUTSIDE = "OTHERS"
VALUES = {
    "song": [
        "paper lanterns",
        "midnight ferry",
        "slow river",
        "blue hour",
        "salt and honey",
        "northern road",
    ],
    "style": ["jazz", "folk", "soul", "piano", "reggae", "chamber music"],
    "destination": [
        "the airport",
        "old harbour",
        "city library",
        "maple street",
        "the stadium",
        "central market",
    ],
    "origin": ["the office", "the station", "the hotel"],
    "contact": ["the garage", "the dentist", "reception", "the bakery", "the school"],
    "city": ["lisbon", "oslo", "nairobi", "osaka", "lima"],
}
MISHEARD = {"paper lanterns": "paper lantern", "midnight ferry": "midnight fairy", "blue hour": "blue our"}
# Each intent's weight and phrasings. "cancel" and "stop" mean different things after different queries.
INTENTS = {
    "music.play": (
        28,
        ["play {song}", "put on {song}", "some {style} please", "i want to hear {style}", "{song}"],
    ),
    "music.pause": (5, ["pause the music", "stop", "quiet please", "cancel"]),
    "music.next": (4, ["next song", "skip this one", "another one"]),
    "navigation.route": (
        20,
        ["take me to {destination}", "go from {origin} to {destination}", "{destination}"],
    ),
    "navigation.cancel": (6, ["end the route", "cancel", "stop"]),
    "phone.call": (12, ["call {contact}", "ring {contact} for me", "get me {contact}"]),
    "phone.cancel": (2, ["hang up", "cancel"]),
    "weather.ask": (7, ["weather in {city}", "will it rain in {city}", "do i need a coat"]),
    OUTSIDE: (16, ["hello", "thank you", "tell me a joke", "never mind", "another one", "what can you do"]),
}


@dataclass(frozen=True)
class Row:
    session: int
    query: str
    intent: str
    tagged: str


def ontology() -> bytes:
    slots = {
        intent: sorted(set(re.findall(r"{(\w+)}", " ".join(said)))) for intent, (_, said) in INTENTS.items()
    }
    return json.dumps({"outside": OUTSIDE, "intents": slots}, indent=1).encode()


def corpus(chance: random.Random, sessions: range) -> list[Row]:
    weights = [weight for weight, _ in INTENTS.values()]
    return [
        _row(chance, session, intent)
        for session in sessions
        for intent in chance.choices(list(INTENTS), weights, k=chance.randint(2, 6))
    ]


def _row(chance: random.Random, session: int, intent: str) -> Row:
    phrasing = chance.choice(["", "", "um ", "hey ", "okay "]) + chance.choice(INTENTS[intent][1])
    heard, tagged = {}, {}
    for slot, values in VALUES.items():
        value = heard[slot] = chance.choice(values)
        if value in MISHEARD and chance.random() < 0.3:
            heard[slot], value = MISHEARD[value], f"{MISHEARD[value]}||{value}"
        tagged[slot] = f"<{slot}>{value}</{slot}>"
    return Row(session, phrasing.format(**heard), intent, phrasing.format(**tagged))


def predictions(chance: random.Random, gold: list[Row], errors: float) -> list[Row]:
    """Some queries are hard for every system, and rare intents are harder, as in real entries."""
    rows = []
    for number, row in enumerate(gold):
        difficulty = random.Random(number).expovariate(1) * (2 if INTENTS[row.intent][0] < 7 else 0.8)
        intent, tagged = row.intent, row.tagged
        if chance.random() < errors * difficulty:
            intent, tagged = chance.choice([OUTSIDE, OUTSIDE, *INTENTS]), row.query
        elif chance.random() < errors:
            tagged = row.query
        elif chance.random() < 4 * errors:
            tagged = re.sub(r"\|\|[^<]*", "", tagged)
        rows.append(Row(row.session, row.query, intent, tagged))
    return rows


def file(rows: list[Row]) -> bytes:
    return "".join(f"{row.session}\t{row.query}\t{row.intent}\t{row.tagged}\n" for row in rows).encode()
