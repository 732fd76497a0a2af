"""The text that AM and FM are fitted on, which must not be the test set."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from scoring.dialogue import dstc
from scoring.files import File
from scoring.findings import Findings, input_error
from scoring.formats.archives import base_name, single, unpack
from scoring.formats.limits import check_lines
from scoring.formats.text import decode
from scoring.generation.words import split_words

FORMAT = "Give plain text with one utterance per line, or a folder of sessions, each with a log.json."
RUN = 10
"""So many utterances in a row, most of them different, do not recur in another dialogue by chance."""

Words = tuple[str, ...]


def read_training(file: File) -> list[Words]:
    members = unpack(file)
    if any(base_name(member) == "log.json" for member in members):
        texts = [u.transcript for u in dstc.read_sessions(file, Findings(file.name), labelled=False)]
    else:
        text = decode(single(file, members))
        check_lines(file.name, text)
        if text.lstrip().startswith(("{", "[{", "[\n", "[\r")):
            raise input_error(file.name, "is JSON, not training text", FORMAT)
        texts = text.splitlines()
    if sentences := _with_words(texts):
        return sentences
    raise input_error(file.name, "has no words to train on", FORMAT)


def refuse_test_set(
    name: str,
    training: list[Words],
    utterances: Sequence[dstc.Utterance],
    is_scored: Callable[[dstc.Utterance], bool],
) -> None:
    """Refuse text that has a stretch of a test dialogue, or is the references in another order."""
    hint = "AM and FM are fitted on it, so use other dialogues."
    spoken = _with_words(utterance.transcript for utterance in utterances)
    scored = _with_words(utterance.transcript for utterance in filter(is_scored, utterances))
    if set(scored) <= set(training) <= set(spoken):
        raise input_error(name, "is the text of the test set", hint)
    if not set(_runs(training)).isdisjoint(chain(_runs(spoken), _runs(scored))):
        raise input_error(name, f"holds {RUN} or more utterances in a row from the test set", hint)


def _with_words(texts: Iterable[str]) -> list[Words]:
    return [tuple(words) for words in map(split_words, texts) if words]


def _runs(sentences: list[Words]) -> Iterator[tuple[int, ...]]:
    hashes = list(map(hash, sentences))
    runs = zip(*(hashes[start:] for start in range(RUN)), strict=False)
    return (run for run in runs if len(set(run)) >= RUN - 2)
