"""The baseline for intents and slots: classify the utterance, tag its slots, and correct near misses."""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import compress

from scoring.baselines.classifier import IntentClassifier, Marks
from scoring.baselines.lexicon import Corrector, Lexicon, read_dictionaries
from scoring.baselines.training import read_training
from scoring.baselines.utterances import CHARACTERS, TOKENS, WORDS, Span, Utterance, tokenize, utterances_of
from scoring.items import Column, Fact, Items, Labels
from scoring.tasks.intent import Intent
from scoring.tasks.intent_slots import IntentSlots

FOLDS = 5


def predict_intents(task: Intent, items: Items) -> Labels:
    return Column.of(_Run(task, items).intents).map(task.label_of)


def predict_slots(task: IntentSlots, items: Items) -> Labels:
    # It imports numba, which intents alone do not need.
    from scoring.baselines.tagger import SlotTagger

    run = _Run(task, items)
    tagger = SlotTagger(run.training, run.training_marks, run.training_intents, run.training_spans)
    corrector = Corrector(run.labels, run.dictionaries)

    def facts(utterance: Utterance, intent: str, spans: list[Span]) -> Iterator[Fact]:
        yield from task.label_of(intent)
        for span in spans:
            heard = utterance.covered(span)
            meant = corrector.correct(span.slot, heard)
            yield ("slot", intent, span.slot, meant)
            if meant != heard:
                yield ("correction", intent, span.slot, heard, meant)
            if run.unit is not TOKENS:
                yield ("span", span.slot, str(span.start), str(span.end))

    spans = tagger.predict(run.test, run.test_marks, run.intents)
    return Column.of(map(frozenset, map(facts, run.test, run.intents, spans)))


class _Run:
    """The training set and the test items in the form that the models take, and the predicted intents."""

    def __init__(self, task: Intent, items: Items) -> None:
        training, self.labels = read_training(task, items)
        self.unit = _unit(task, training, self.labels)
        self.training = list(utterances_of(training, self.unit))
        self.test = list(utterances_of(items, self.unit))
        self.training_intents = list(self.labels.map(task.class_of))
        self.training_spans = [
            u.spans(label, self.unit) for u, label in zip(self.training, self.labels, strict=True)
        ]
        self.dictionaries = read_dictionaries(task.options.dictionaries)

        listed = Lexicon((slot, tokenize(v, self.unit)) for slot, vs in self.dictionaries.items() for v in vs)
        # A training utterance is shown only other sessions' values, or the models would trust them blindly.
        folds = [zlib.crc32(utterance.session.encode()) % FOLDS for utterance in self.training]
        *others, seen = (self._seen_values([own != fold for own in folds]) for fold in range(FOLDS + 1))
        self.training_marks: list[Marks] = [
            (listed.marks(u.tokens), others[fold].marks(u.tokens))
            for u, fold in zip(self.training, folds, strict=True)
        ]
        self.test_marks: list[Marks] = [(listed.marks(u.tokens), seen.marks(u.tokens)) for u in self.test]

        classifier = IntentClassifier(self.training, self.training_marks, self.training_intents)
        self.intents = list(classifier.predict(self.test, self.test_marks))

    def _seen_values(self, used: Sequence[bool]) -> Lexicon:
        examples = compress(zip(self.training, self.training_spans, strict=True), used)
        return Lexicon((slot, u.tokens[start:end]) for u, spans in examples for slot, start, end in spans)


def _unit(task: Intent, training: Items, labels: Labels) -> re.Pattern[str]:
    """What a token is. Spans are scored in the units of the gold's BIO tags: words, or else characters."""
    ends = [max((int(fact[3]) for fact in label if fact[0] == "span"), default=0) for label in labels.values]
    for inputs, code in zip(training.inputs, labels.codes.tolist(), strict=True):
        if ends[code] > len(inputs["text"].split()):
            return CHARACTERS
    return WORDS if any(ends) or getattr(task, "has_spans", False) else TOKENS
