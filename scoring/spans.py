"""Spans as facts, ("span", type, start, end), and what tags say beyond them.

("tags", scheme, unit) tells how an item was tagged. ("ill-formed", start, prefixes) keeps the tags of a span
that breaks its scheme.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

from scoring.formats.offsets import word_ranges
from scoring.formats.tags import write_prefixes
from scoring.items import Fact, Label
from scoring.metrics import by_name, fact_metrics

SPAN_METRICS = by_name(*fact_metrics("span_{}", "Span {}", "tagged spans", "spans"))


def is_range(fact: Fact) -> bool:
    are_numbers = len(fact) == 4 and all(end.isdecimal() and len(end) < 9 for end in fact[2:])
    return are_numbers and int(fact[2]) < int(fact[3])


def is_overlap(a: Fact, b: Fact) -> bool:
    return a[0] == b[0] == "span" and a != b and int(a[2]) < int(b[3]) and int(b[2]) < int(a[3])


def find_overlap(facts: Iterable[Fact]) -> Sequence[Fact]:
    spans = sorted((fact for fact in facts if fact[0] == "span"), key=lambda span: int(span[2]))
    return next((pair for pair in pairwise(spans) if is_overlap(*pair)), ())


def spans_of(label: Label) -> Label:
    return frozenset([fact for fact in label if fact[0] == "span"]) if label else label


def well_formed(label: Label) -> Label:
    """Without the spans that seqeval's strict mode leaves out."""
    starts = {fact[1] for fact in label if fact[0] == "ill-formed"}
    return frozenset(f for f in label if f[0] == "span" and f[2] not in starts) if starts else label


def count_tokens(gold: Label, predicted: Label, text: str) -> tuple[int, int]:
    """How many tokens have the gold's tag, once both sides are in its scheme, and how many there are."""
    _, scheme, unit = next((fact for fact in gold if fact[0] == "tags"), ("tags", "BIO", "words"))
    size = len(text.split() if unit == "words" else text)
    if gold == predicted:
        return size, size
    starts = [start for start, _ in word_ranges(text)] if unit == "words" else range(size)

    def tags(label: Label) -> dict[int, str]:
        written, found = {fact[1]: fact[2] for fact in label if fact[0] == "ill-formed"}, {}
        for _, kind, start, end in sorted(fact for fact in label if fact[0] == "span"):
            tokens = range(bisect_right(starts, int(start)) - 1, bisect_left(starts, int(end)))
            prefixes = written.get(start) or write_prefixes(len(tokens), scheme)
            for token, prefix in zip(tokens, prefixes, strict=False):
                found[token] = prefix + kind
        return found

    return size - len({token for token, _ in tags(gold).items() ^ tags(predicted).items()}), size
