"""Semantic tags as DSTC4's live replies give them: the tagged phrases, and none of the words around.

Such a reply cannot say which of two equal phrases it means. So the phrases of gold and answers alike are
placed in the transcript by one rule, and equal lists of phrases get equal tags.
"""

from collections.abc import Sequence

from scoring.dialogue import semantic
from scoring.findings import Remark
from scoring.formats.text import composed
from scoring.items import EMPTY, Facts


def read_phrases(tagged: str, transcript: str, remarks: list[Remark]) -> Facts:
    """`tagged` is the transcript with tags added, or the tagged phrases alone and in order."""
    faults: list[Remark] = []
    text = transcript
    label = semantic.read_tags(tagged, text, faults)
    if faults and semantic.is_all_tagged(tagged):
        text, faults = semantic.remove_tags(tagged), []
        label = semantic.read_tags(tagged, text, faults)
    letters = _letters(text)
    tags = sorted((int(fact[1]), int(fact[2]), fact[3:]) for fact in label if fact[0] == "tag")
    starts = _place([letters[start:end] for start, end, _ in tags], transcript)
    if starts is None:
        remarks.append(Remark(semantic.OTHER_TEXT, tagged))
        return EMPTY
    remarks += faults
    return frozenset(
        ("tag", str(at), str(at + end - start), *kind)
        for at, (start, end, kind) in zip(starts, tags, strict=True)
    )


def _place(phrases: Sequence[str], transcript: str) -> list[int] | None:
    """Each phrase's first place that leaves room for the later ones, as whole words if it can be."""
    letters, edges = _letters(transcript), set(semantic.word_starts(transcript))
    latest = [len(letters)]
    for phrase in reversed(phrases):
        latest.append(letters.rfind(phrase, 0, latest[-1]))
        if latest[-1] < 0:
            return None
    starts, end = [], 0
    for phrase, last in zip(phrases, reversed(latest[1:]), strict=True):
        places = [at for at in range(end, last + 1) if letters.startswith(phrase, at)]
        starts.append(next((at for at in places if {at, at + len(phrase)} <= edges), places[0]))
        end = starts[-1] + len(phrase)
    return starts


def _letters(text: str) -> str:
    return "".join(composed(text).split())
