"""Whether a download holds the items of a test set, and their labels."""

import hashlib
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import PurePosixPath

from leaderboard.models import Gold, Job, StoredFile
from leaderboard.models.gold import Overlap
from leaderboard.services.gold import answer_keys, loading, text_search
from leaderboard.services.gold.text_search import Words
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.kinds import CheckDownloads
from scoring.files import File
from scoring.formats.archives import is_readme
from scoring.items import Label, Labels
from scoring.outside.folders import list_files
from scoring.problems import InputError
from scoring.testset import TestSet

RUN = 6
# The shares that unrelated sets have in common at most: of texts with at least so many words, and of runs.
CHANCE_BY_WORDS = {1: 0.5, 6: 0.1, 10: 0.03}
CHANCE_OF_RUNS = 0.01
# A test set that repeats itself also has more in common with its training set, which is often larger.
CHANCE_PER_REPEAT, HIGHEST_CHANCE = 4, 0.95
FEWEST = 3
LABEL_DISTANCE = 40
"""How many words from its text a label may be."""


def get_overlaps(files: Sequence[StoredFile], golds: Sequence[Gold]) -> dict[tuple[str, int], str]:
    """The `Overlap.Kind` by hash and gold, for each pair. It only looks up what `download_checks` found."""
    stored = Overlap.objects.filter(gold__in=golds, sha256__in=[file.sha256 for file in files])
    kinds: dict[tuple[str, int], str] = {
        (f.sha256, g.pk): Overlap.Kind.UNCHECKED for f in files for g in golds
    }
    kinds |= {(each.sha256, each.gold_id): each.kind for each in stored}
    if Overlap.Kind.UNCHECKED in kinds.values():
        # As after an upgrade or a crash. A job that failed waits for an organizer, who is told of it.
        challenge = golds[0].board.challenge
        latest = queue.latest(CheckDownloads, challenge.pk)
        if latest is None or latest.state == Job.State.DONE:
            queue.enqueue(CheckDownloads(challenge.pk), challenge.pk, challenge)
    return kinds


class OpenDownload:
    def __init__(self, stored: StoredFile) -> None:
        self.stored = stored

    @cached_property
    def members(self) -> list[File]:
        return text_search.list_members(self.stored.read())

    @cached_property
    def words(self) -> Words:
        return tuple(word for member in self.members for word in text_search.read_words(member))

    @cached_property
    def candidates(self) -> list[File]:
        """Each file and each folder, since gold can be either."""
        folders: dict[PurePosixPath, dict[str, bytes]] = defaultdict(dict)
        for member in self.members:
            path = PurePosixPath(member.name)
            folders[path.parent][f"{path.parent.name}/{path.name}"] = member.data
        zipped = [File.zipped("folder.zip", files) for files in folders.values() if len(files) > 1]
        return [*self.members, *zipped]


def measure(download: OpenDownload, gold: Gold) -> str:
    try:
        hashes = {download.stored.sha256, *(member.sha256 for member in download.members)}
    except text_search.Unreadable:
        return Overlap.Kind.UNREADABLE
    if gold.file.sha256 in hashes:
        return Overlap.Kind.LABELS
    if gold.is_custom:
        return _measure_custom(download, gold)
    test_set = loading.open_gold(gold).original
    rows = _pair_texts(test_set)
    texts, labels = [text for text, _ in rows], defaultdict(set)
    for text, label in rows:
        labels[text].add(label)
    hits = list(text_search.find_texts(download.words, labels))
    has_texts = _is_beyond_chance([text for _, text in hits], texts)
    others = list(_read_as_gold(download, test_set))
    answers = _read_answers(download, gold, test_set, others)
    if keys := [each for each in answers if answer_keys.is_answer_key(each, test_set)]:
        # With some errors, it may be an earlier annotation, or the output of a very good system.
        is_gold = any(answer_keys.is_flawless(each, test_set) for each in keys)
        return Overlap.Kind.LABELS if is_gold else Overlap.Kind.DOUBTFUL
    if has_texts and _is_whole_entry(download, test_set):
        return Overlap.Kind.INPUTS
    labelled = [
        text for other in others for text, label in _pair_texts(other) if label in labels.get(text, ())
    ]
    if has_texts and not test_set.task.needs_sessions:
        labelled += _find_labelled(download.words, hits, labels)
    if _is_beyond_chance(labelled, texts):
        return Overlap.Kind.LABELS
    return Overlap.Kind.INPUTS if has_texts else Overlap.Kind.NONE


def _measure_custom(download: OpenDownload, gold: Gold) -> str:
    """Such gold may also hold inputs, which teams need. Only its organizer knows which file is which."""
    own = {_hash_content(each) for each in list_files(gold.file.read()) if each.data and not is_readme(each)}
    shared = own.intersection(map(_hash_content, download.members))
    if not shared:
        return Overlap.Kind.NONE
    return Overlap.Kind.LABELS if shared == own else Overlap.Kind.DOUBTFUL


def _hash_content(file: File) -> bytes:
    """The same whichever line ends and spaces an editor has saved it with."""
    return hashlib.sha256(file.data.removeprefix(BOM_UTF8).translate(None, b" \t\r\n")).digest()


def _is_whole_entry(download: OpenDownload, test_set: TestSet) -> bool:
    """Such as a baseline's, which organizers hand out as an example."""
    if len(download.members) != 1 or test_set.task.options.partial:
        return False
    try:
        return not test_set.find_left_out(test_set.read(download.members[0]).labels)
    except InputError:
        return False


def _pair_texts(test_set: TestSet) -> list[tuple[Words, Label]]:
    """Without texts of one word, which any file may have."""
    pairs = zip(map(text_search.split_words, test_set.items.texts or ()), test_set.gold, strict=False)
    return [(text, label) for text, label in pairs if len(text) > 1]


def _is_beyond_chance(found: list[Words], texts: list[Words]) -> bool:
    return _exceeds(_list_runs(found), _list_runs(texts), CHANCE_OF_RUNS) or any(
        _exceeds(found, [text for text in texts if len(text) >= words], chance)
        for words, chance in CHANCE_BY_WORDS.items()
    )


def _list_runs(texts: list[Words]) -> list[tuple[Words, ...]]:
    texts = [text for text, _ in groupby(texts)]  # A row may have its text twice, as with inline tags.
    runs = zip(*(texts[start:] for start in range(RUN)), strict=False)
    return [run for run in runs if len(set(run)) == RUN]


def _exceeds(found: Iterable[Hashable], units: Sequence[Hashable], chance: float) -> bool:
    distinct = set(units)
    repeats = 1 - len(distinct) / max(len(units), 1)
    limit = min(chance + CHANCE_PER_REPEAT * repeats, HIGHEST_CHANCE) * len(distinct)
    return len(distinct.intersection(found)) >= max(FEWEST, limit)


def _find_labelled(
    words: Words, hits: list[tuple[int, Words]], labels: dict[Words, set[Label]]
) -> list[Words]:
    """All the texts found, if most have their label's name beside them."""
    bounds = pairwise([(0, ()), *hits, (len(words), ())])
    gaps = [words[start + len(text) : following] for (start, text), (following, _) in bounds]
    named = []
    for (_, text), (before, after) in zip(hits, pairwise(gaps), strict=True):
        if names := [name for label in labels[text] for name in _split_names(label) if name]:
            named.append(any(map({*before[-LABEL_DISTANCE:], *after[:LABEL_DISTANCE]}.issuperset, names)))
    return [text for _, text in hits] if 2 * sum(named) > len(named) else []


def _split_names(label: Label) -> Iterator[Words]:
    parts = [fact[1:] for fact in label] if isinstance(label, frozenset) else [label]
    return (text_search.split_words(" ".join(p) if isinstance(p, tuple) else str(p)) for p in parts)


def _read_as_gold(download: OpenDownload, test_set: TestSet) -> Iterator[TestSet]:
    for file in download.candidates:
        with suppress(InputError):
            yield TestSet.load(test_set.task.name, file, test_set.task.options)


def _read_answers(
    download: OpenDownload, gold: Gold, test_set: TestSet, others: list[TestSet]
) -> Iterator[Labels]:
    """Labels that go by id or by position, and need no texts."""
    tolerant = TestSet.load(gold.task, gold.file.read(), replace(test_set.task.options, partial=True))
    for member in download.members:
        yield from answer_keys.read_answers(member, tolerant)
    yield from (answer_keys.match_gold(other, test_set) for other in others)
