"""An invented dialogue, for trying a live system without showing it the test set."""

from typing import Any

TOPIC = "ATTRACTION"
SENTENCES = (
    "Is there a tram to the old lighthouse?",
    "Yes, it leaves from the harbour every hour.",
    "And how much is a ticket?",
    "About two coins, and children ride for free.",
)
PHRASES = (
    '<LOC CAT="MAIN">the old lighthouse</LOC>',
    '<LOC CAT="MAIN">the harbour</LOC>',
    '<DET CAT="PRICE">how much</DET>',
    '<DET CAT="PRICE">two coins</DET>',
)


def sample_acts(index: int) -> list[dict[str, Any]]:
    return [{"act": "RES" if index % 2 else "QST", "attributes": ["INFO"]}]


def sample_log(index: int, speaker: str, bio: str) -> dict[str, Any]:
    """What DSTC4's log has of every utterance, besides its words."""
    segment = {"topic": TOPIC, "target_bio": bio}
    return {"utter_index": index, "speaker": speaker, "segment_info": segment}
