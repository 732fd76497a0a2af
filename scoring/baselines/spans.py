"""The baseline for spans: the slot tagger, without intents or lists of values."""

from bisect import bisect_left, bisect_right

from scoring.baselines.tagger import SlotTagger
from scoring.baselines.training import read_training
from scoring.baselines.utterances import CHARACTERS, TOKENS, WORDS, Span, Utterance, utterances_of
from scoring.items import Column, Items, Label, Labels
from scoring.spans import spans_of
from scoring.tasks.tagging import Tagging


def predict_spans(task: Tagging, items: Items) -> Labels:
    training, labels = read_training(task, items)
    units = {fact[2] for label in labels.values for fact in label if fact[0] == "tags"}
    unit = CHARACTERS if "characters" in units else WORDS if units else TOKENS
    known, new = (list(utterances_of(side, unit)) for side in (training, items))

    def without_context(utterances: list[Utterance]) -> tuple[list[Utterance], list, list[str]]:
        return utterances, [[]] * len(utterances), [""] * len(utterances)

    def label(utterance: Utterance, found: list[Span]) -> Label:
        places = utterance.places
        return frozenset(
            ("span", task.spell(kind, []), str(places[start][0]), str(places[end - 1][1]))
            for kind, start, end in found
        )

    tagger = SlotTagger(*without_context(known), list(map(_token_spans, known, labels)))
    return Column.of(map(label, new, tagger.predict(*without_context(new))))


def _token_spans(utterance: Utterance, label: Label) -> list[Span]:
    """Of spans that overlap, the first and longest."""
    starts, ends = [start for start, _ in utterance.places], [end for _, end in utterance.places]
    found: list[Span] = []
    for _, kind, start, end in sorted(spans_of(label), key=lambda span: (int(span[2]), -int(span[3]), span)):
        span = Span(kind, bisect_right(ends, int(start)), bisect_left(starts, int(end)))
        if span.end > span.start >= (found[-1].end if found else 0):
            found.append(span)
    return found
