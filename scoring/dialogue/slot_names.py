"""The names of slots, which corpora and trackers write in many ways."""

import re
from collections import Counter
from collections.abc import Iterable

_WORD = re.compile(r"[^\W_]+")


def slot_key(name: str) -> str:
    """The same for "hotel/semi/price range" and "Hotel-pricerange". MultiWOZ has "semi" above some slots."""
    return "".join(word for word in _WORD.findall(name.casefold()) if word != "semi")


def domain_of(slot: str) -> str:
    """What comes first in "hotel/book/day" and in "hotel-area"."""
    return slot.partition("/" if "/" in slot else "-")[0]


class SlotNames:
    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = frozenset(names)
        uses = Counter(map(slot_key, self.names))
        self._by_key = {slot_key(name): name for name in self.names if uses[slot_key(name)] == 1}

    def spell(self, name: str) -> str:
        """The one known slot that this name can mean, or else the name as it is."""
        return name if name in self.names else self._by_key.get(slot_key(name), name)
