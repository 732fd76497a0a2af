"""Spoken language generation: DSTC4's pilot task of putting speech acts and semantic tags into words."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from operator import eq
from typing import Any, ClassVar

import msgspec
import numpy as np

from scoring import values
from scoring.breakdowns import Breakdown
from scoring.counts import Counts, Metric
from scoring.dialogue import dstc
from scoring.dialogue.sample_dialogue import SENTENCES
from scoring.findings import Cause, Findings, Place, Remark, input_error
from scoring.formats.json import excerpt
from scoring.generation import bleu
from scoring.generation.adequacy import SemanticSpace
from scoring.generation.fluency import TrigramModel
from scoring.generation.training import read_training, refuse_test_set
from scoring.generation.words import Sentences, split_words
from scoring.items import EMPTY, Column, Fact, Items, Label, Labels, per_items
from scoring.metrics import TOTAL, by_name, share
from scoring.problems import Problem
from scoring.tasks.base import Options
from scoring.tasks.pilot import Answers, PilotTask

AM_WEIGHT = 0.6
MAX_CHARACTERS = 5_000

NOT_TEXT = Cause("a generated sentence is not text", "Give one string per utterance.", fatal=True)
TOO_LONG = Cause(f"a generated sentence has more than {MAX_CHARACTERS:,} characters", "Shorten it.", True)
TWO_TEXTS = Cause(
    '"generated_sentence" and "generated" differ, and either could be meant', "Keep one of them.", fatal=True
)
WORDLESS = Cause(
    "references have no words but fillers",
    "No output can match them, so means over utterances leave them out.",
)
UNTRAINED = "AM, FM and AM-FM are left out: they are fitted on training text, and none was given"

BLEU_METRICS = (
    bleu.BLEU,
    Metric("bleu_sentence", "Sentence BLEU", "The mean of smoothed sentence BLEU.", "bleu_sentence", share),
)
FITTED_METRICS = (
    Metric(
        "am", "AM", "Adequacy: the cosine of output and reference in a latent semantic space.", "am", share
    ),
    Metric(
        "fm", "FM", "Fluency: how near the output's trigram probability is to the reference's.", "fm", share
    ),
    Metric("amfm", "AM-FM", f"{AM_WEIGHT} AM + {1 - AM_WEIGHT} FM.", "amfm", share),
)

_TEXT = msgspec.json.Decoder(str | None)


def _by_topic(metrics: Mapping[str, Metric]) -> Sequence[Breakdown]:
    columns = {name: (metric.tally, metric.formula) for name, metric in metrics.items()}
    support = ("bleu_sentence", TOTAL)
    return (Breakdown("topic", "By topic", support, columns, None, "topic", "Support counts utterances."),)


class Slg(PilotTask):
    name = "slg"
    title = "Spoken language generation"
    entry_format = (
        "One JSON file, plain, gzipped or zipped:\n\n"
        '    {"sessions": [{"session_id": 1, "utterances": [\n'
        '      {"utter_index": 4, "generated_sentence": "You could try the lodge."}]}]}\n\n'
        "List every utterance of the track's role. The other role's are ignored and may be left out."
    )
    metrics = by_name(*BLEU_METRICS, *FITTED_METRICS)
    breakdowns = _by_topic(metrics)
    fact_kinds = {"text": 1}
    has_facts = False

    own_inputs: ClassVar[tuple[str, ...]] = ("speech_act", "current_semantic_tagged")
    other_inputs: ClassVar[tuple[str, ...]] = ()
    hidden: ClassVar[tuple[str, ...]] = ("transcript",)
    answer_keys = ("generated_sentence", "generated")
    sample_answer = {"transcript": SENTENCES[1]}

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._training = read_training(options.train) if options.train else []
        if not self._training:
            self.metrics = by_name(*BLEU_METRICS)
            self.breakdowns = _by_topic(self.metrics)

    @cached_property
    def _models(self) -> tuple[SemanticSpace, TrigramModel]:
        """Fitted at the first count, since checking an entry needs neither."""
        training = Sentences.of(self._training)
        return SemanticSpace(training), TrigramModel(training)

    def gold_labels(self, utterances: Sequence[dstc.Utterance], items: Items, findings: Findings) -> Labels:
        texts = Column.of(items.texts or ())
        wordless = texts.map(lambda text: not split_words(text)).where(True)
        if wordless.all():
            raise input_error(
                findings.file, f"has no transcript of the {self.role}", "Give them in log.json."
            )
        findings.add_rows(WORDLESS, np.flatnonzero(wordless).tolist(), dstc.item_place(items))
        if self.options.train:
            refuse_test_set(self.options.train.name, self._training, utterances, self.has_role)
        else:
            findings.note(UNTRAINED)
        return texts.map(_label)

    def read_labels(self, answers: Answers, texts: Sequence[str], place: Place, findings: Findings) -> Labels:
        return findings.read(Column.of(zip(*answers.values(), strict=True)), _read_text, place)

    def read_answer(self, items: Items, row: int, answer: Mapping[str, Any]) -> tuple[Label, list[Problem]]:
        """DSTC4's replies have the text under "transcript"."""
        if all(answer.get(key) is None for key in self.answer_keys):
            if answer.get("transcript") is None:
                raise input_error(
                    "the answer", 'has no "transcript"', "Give the generated text under that key."
                )
            answer = {"generated": answer["transcript"]}
        return super().read_answer(items, row, answer)

    def empty_answer(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        return {"generated_sentence": ""}

    def validate_label(self, label: Label) -> str | None:
        return (
            TOO_LONG.text
            if any(len(f[-1]) > MAX_CHARACTERS for f in label)
            else super().validate_label(label)
        )

    def conflict(self, a: Fact, b: Fact) -> bool:
        return True

    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        pairs = Column.of(zip(predicted.codes.tolist(), gold.codes.tolist(), strict=True))
        said, meant = _tokenize(predicted), _tokenize_gold(gold)
        outputs = [said[output] for output, _ in pairs.values]
        references = [meant[reference] for _, reference in pairs.values]

        ngrams, sentence_bleu = bleu.score_sentences(outputs, zip(references), tokenize="none")
        scores = {"bleu_sentence": sentence_bleu}
        if self._training:
            sides = [Sentences.of(map(str.split, side)) for side in (outputs, references)]
            am, fm = (model.similarity(*sides) for model in self._models)
            # Equal sentences are equally adequate, also where the space knows none of their words.
            am = np.where(list(map(eq, outputs, references)), 1, am)
            scores |= {"am": am, "fm": fm, "amfm": AM_WEIGHT * am + (1 - AM_WEIGHT) * fm}

        counted = np.fromiter(map(bool, references), bool)
        credited = counted & np.fromiter(map(bool, outputs), bool)
        means = {
            name: values.ratios((score * credited)[pairs.codes], counted[pairs.codes])
            for name, score in scores.items()
        }
        return Counts({bleu.BLEU.tally: values.columns(*ngrams[pairs.codes].T), **means})


def _read_text(answers: tuple[bytes, ...], remarks: list[Remark]) -> Label:
    given = [raw for raw in dict.fromkeys(answers) if raw != b"null"] or [b"null"]
    if len(given) > 1:
        remarks.append(Remark(TWO_TEXTS, excerpt(given[0])))
    try:
        text = _TEXT.decode(given[0]) or ""
    except ValueError:
        remarks.append(Remark(NOT_TEXT, excerpt(given[0])))
        return EMPTY
    if len(text) > MAX_CHARACTERS:
        remarks.append(Remark(TOO_LONG, text))
    return _label(text)


def _label(text: str) -> Label:
    return frozenset([("text", text)]) if text else EMPTY


def _tokenize(labels: Labels) -> list[str]:
    """The words of each distinct text, with a space between them."""
    return [" ".join(split_words(next(iter(label))[1])) if label else "" for label in labels.values]


_tokenize_gold = per_items(_tokenize)
