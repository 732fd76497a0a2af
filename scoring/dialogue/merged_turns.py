"""Turns as DSTC4's live evaluation has them: all that one speaker says before the other speaks."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from scoring.dialogue.dstc import Utterance


def merge_turns(utterances: Sequence[Utterance]) -> list[Utterance]:
    """Each turn has the index, topic and segment of its first utterance."""
    turns: list[Utterance] = []
    for _, group in groupby(utterances, lambda each: (each.session, each.speaker.strip().lower())):
        parts = list(group)
        first = parts[0]
        opens_segment = first.bio == "I" and (not turns or turns[-1].segment != first.segment)
        label = {}
        if any(part.label.get("speech_act") is not None for part in parts):
            label["speech_act"] = _chain(part.label.get("speech_act") or [] for part in parts)
        if any(part.label.get("semantic_tagged") is not None for part in parts):
            label["semantic_tagged"] = _chain(p.label.get("semantic_tagged") or p.transcript for p in parts)
        transcript = " ".join(part.transcript for part in parts if part.transcript)
        bio = "B" if opens_segment else first.bio
        turns.append(replace(first, transcript=transcript, bio=bio, label=label))
    return turns


def _chain(values: Iterable[Any]) -> list[Any]:
    """The members of those values that are lists, and the other values themselves."""
    return [member for value in values for member in (value if isinstance(value, list) else [value])]
