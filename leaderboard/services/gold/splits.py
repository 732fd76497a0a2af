"""A test set's secrets: which items are private, and the order and ids under which teams get them."""

import random
import secrets
from collections import defaultdict
from dataclasses import replace

import msgspec
import numpy as np

from leaderboard.services.errors import UserError
from leaderboard.services.gold import item_matching
from leaderboard.services.gold.private_part import draw_parts, get_units
from scoring.files import File
from scoring.formats.rows import counts_rows
from scoring.items import Indices
from scoring.testset import TestSet

# Unrelated test sets have a few short utterances in common. More than this share is no accident.
CHANCE_OVERLAP = 0.1
# With this many sessions per item, they are no dialogues.
NEARLY_SINGLE = 0.8


class Layout(msgspec.Struct):
    """It only grows, so an item keeps its part and its id through corrected gold."""

    format: int = 1
    seed: str = msgspec.field(default_factory=secrets.token_hex)
    fingerprints: set[str] = set()
    private: dict[str, bool] = {}
    """By session or, without sessions, by fingerprint. Empty where there is no split."""
    places: dict[str, int] = {}
    """By fingerprint: an item's place in the inputs that teams get, and so its id."""

    @classmethod
    def parse(cls, file: File) -> "Layout":
        try:
            return msgspec.json.decode(file.data, type=cls)
        except msgspec.DecodeError as error:
            raise UserError(
                f"{file.name} is not a layout from an export. Export the challenge again."
            ) from error

    def file(self) -> File:
        return File("layout.json", msgspec.json.encode(self, order="deterministic"))

    def shares_items(self, test_set: TestSet, fingerprints: set[str]) -> bool:
        common = len(self.fingerprints & fingerprints)
        if common > CHANCE_OVERLAP * min(len(self.fingerprints), len(fingerprints)):
            return True
        if not common:
            return False
        known = defaultdict(list)
        for unit, fingerprint in zip(get_units(test_set), test_set.fingerprints, strict=True):
            known[unit].append(fingerprint in self.fingerprints)
        return any(len(session) > 1 and all(session) for session in known.values())

    def carry_over(self, old: TestSet, new: TestSet) -> None:
        """An item whose text was fixed keeps its id and its part, so that the others keep their order."""
        if not can_shuffle(new):
            return
        for row, fingerprint in zip(
            item_matching.match_items(old.items, new.items), new.fingerprints, strict=True
        ):
            earlier = old.fingerprints[row] if row >= 0 else None
            if earlier in self.places:
                self.places.setdefault(fingerprint, self.places[earlier])
            if earlier in self.private:
                self.private.setdefault(fingerprint, self.private[earlier])

    def include(self, test_set: TestSet, private_share: float, block: str | None = None) -> None:
        """Give a part and a place to each item that has none. A block stays in one part."""
        chance = random.Random(self.seed)
        if can_shuffle(test_set):
            # A text and its fixed form share a place, unless one gold has both.
            holders = {self.places.get(fingerprint): fingerprint for fingerprint in test_set.fingerprints}
            holders.pop(None, None)
            new = sorted(set(test_set.fingerprints) - set(holders.values()))
            chance.shuffle(new)
            first = max(self.places.values(), default=0) + 1
            self.places |= {fingerprint: place for place, fingerprint in enumerate(new, first)}
        if private_share:
            self.private = draw_parts(test_set, block, private_share, self.private, chance)

    def shuffle(self, test_set: TestSet) -> tuple[Indices, TestSet]:
        """The test set in its secret order, and which of the gold's rows each of its rows is."""
        places = np.array([self.places[fingerprint] for fingerprint in test_set.fingerprints])
        order = np.argsort(places)
        shuffled = test_set.take(order)
        if any(test_set.items.inputs):  # Otherwise the ids are all that tells teams which item is meant.
            shuffled = shuffled.renamed([f"u{place}" for place in places[order]])
        # A session's name is handed out, and may follow the labels as an id does. A block's is not.
        attributes = dict(shuffled.items.attributes)
        if sessions := attributes.pop("session", None):
            attributes.pop("turn", None)
            attributes.setdefault("block", sessions)
        items = replace(shuffled.items, attributes=attributes, secret_order=True)
        return order, replace(shuffled, items=items)

    def private_rows(self, test_set: TestSet) -> np.ndarray:
        return np.array([self.private.get(unit, False) for unit in get_units(test_set)], dtype=bool)


def can_shuffle(test_set: TestSet) -> bool:
    """Whether teams can do without the gold's order, which often follows its labels."""
    items = test_set.items
    sessions = items.attributes.get("session")
    if test_set.task.needs_sessions or items.context:
        return False
    if not any(items.inputs):
        return sessions is None and not counts_rows(items.ids)
    return sessions is None or len(sessions.values) >= NEARLY_SINGLE * len(items)
