"""Whether the texts in an entry are the test set's, and in its order."""

from collections import Counter
from operator import eq

import numpy as np

from scoring.findings import Cause, Findings, quote
from scoring.formats import arrays
from scoring.formats.grids import SAMPLE
from scoring.formats.tables import Table
from scoring.formats.text import squash
from scoring.items import Indices, Items, per_items

OTHER_TEXT = Cause(
    "queries are not the test set's", "Keep the queries as they are, and their order in a session.", True
)
ALTERED = Cause(
    "texts differ a little from the test set's", "They are scored as the items that they resemble."
)
MAX_ALTERED = 0.05
NEAR = 60
"""How similar, out of 100, an altered text must be to the item's."""


@per_items
def squashed_texts(items: Items) -> list[str]:
    return list(map(squash, items.texts or ()))


@per_items
def known_texts(items: Items) -> frozenset[str]:
    return frozenset(squashed_texts(items))


@per_items
def _text_array(items: Items) -> arrays.Array:
    return arrays.from_texts(items.texts or ())


def has_texts_of_ids(table: Table, text: int | None, item_of_row: Indices, items: Items) -> bool:
    """Whether the ids are the test set's, and not those of another file with the same texts."""
    if text is None or not items.texts:
        return True
    pairs = list(zip(item_of_row[:SAMPLE].tolist(), table.head(text), strict=True))
    return sum(at >= 0 and squash(items.texts[at]) == squash(given) for at, given in pairs) * 2 > len(pairs)


def is_reordered(table: Table, text: int, items: Items, partial: bool) -> bool:
    if table.array(text).equals(_text_array(items)):
        return False
    expected, given = squashed_texts(items), list(map(squash, table.cells(text)))
    # In rows that are mostly in order, an altered text is best reported beside the one that it replaces.
    in_order = len(given) == len(expected) and sum(map(eq, given, expected)) * 2 > len(given)
    return expected != given and (partial or not in_order or Counter(given) == Counter(expected))


def check_texts(table: Table, column: int, items: Items, rows: Indices, findings: Findings) -> None:
    given, texts = table.array(column), items.texts or ()
    differing = arrays.differences(arrays.take(given, np.maximum(rows, 0)), _text_array(items))
    differing = differing[rows[differing] >= 0]
    written = dict(zip(differing.tolist(), arrays.take(given, rows[differing]).to_pylist(), strict=True))
    wrong = [item for item, text in written.items() if squash(text) != squash(texts[item])]

    def place(item: int) -> str:
        return f"{table.place(rows[item])}: {quote(written[item])} in place of {quote(texts[item])}"

    def is_slip(item: int) -> bool:
        from rapidfuzz import fuzz

        text = squash(written[item])
        is_near = fuzz.partial_ratio(text[:200], squash(texts[item])[:200]) >= NEAR
        return is_near and text not in known_texts(items)

    # A system's tokenizer may damage a few texts. That leaves no doubt about which item a row answers.
    are_slips = len(wrong) <= MAX_ALTERED * len(rows) and all(map(is_slip, wrong))
    findings.add_rows(ALTERED if are_slips else OTHER_TEXT, wrong, place)
    findings.finish()
