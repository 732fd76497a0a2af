"""Gold in which a slot's several values are ways to write one value, of which any is right."""

from scoring.items import MISSING, Column, Fact, Facts, Labels


def has_several_values(label: Facts) -> bool:
    return len({fact[1] for fact in label}) < len(label)


def merge_alternatives(gold: Labels, predicted: Labels) -> tuple[Labels, Labels]:
    """Both sides, with each of the gold's values for a slot replaced by the first of them."""
    firsts = list(map(_first_values, gold.values))

    def merge(label: Facts, first: dict[Fact, Fact]) -> Facts:
        return frozenset(first.get(fact, fact) for fact in label) if first and label is not MISSING else label

    pairs = Column.of(zip(gold.codes.tolist(), predicted.codes.tolist(), strict=True))
    return (
        gold.recode(map(merge, gold.values, firsts)),
        pairs.recode(merge(predicted.values[code], firsts[gold_code]) for gold_code, code in pairs.values),
    )


def _first_values(label: Facts) -> dict[Fact, Fact]:
    """For each pair that is not its slot's first, the one that is."""
    first: dict[str, Fact] = {}
    return {fact: first[fact[1]] for fact in sorted(label) if first.setdefault(fact[1], fact) != fact}
