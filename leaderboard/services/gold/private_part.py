"""Drawing the private part of a test set: within each group, and with sessions and blocks kept whole."""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from leaderboard.services.errors import UserError
from scoring.blocks import link_rows
from scoring.items import Column
from scoring.testset import TestSet

DRAWS = 20


def get_units(test_set: TestSet) -> Sequence[str]:
    """Per item, the name under which its part is stored."""
    sessions = test_set.items.attributes.get("session")
    return test_set.fingerprints if sessions is None else list(sessions)


def draw_parts(
    test_set: TestSet, block: str | None, share: float, settled: dict[str, bool], chance: random.Random
) -> dict[str, bool]:
    """Whether each unit is private. Every group, intent or topic that can be in both parts is."""
    units = get_units(test_set)
    linked = link_rows(Column.of(units).codes, test_set.blocks(block).codes).tolist()
    # Units that a block links go by the first of their names, so the order of the gold plays no part.
    first: dict[int, str] = {}
    for number, unit in zip(linked, units, strict=True):
        first[number] = min(unit, first.get(number, unit))
    blocks = [first[number] for number in linked]
    known = {name: settled[unit] for name, unit in zip(blocks, units, strict=True) if unit in settled}
    parts = known if len(known) == len(first) else _draw_blocks(test_set, blocks, share, known, chance)
    parts = {unit: settled.get(unit, parts[name]) for name, unit in zip(blocks, units, strict=True)}
    if len(set(parts.values())) < 2:
        raise UserError(
            "This gold has too few sessions or blocks for a public and a private part. "
            "Set the private share to 0."
        )
    return settled | parts


def _draw_blocks(
    test_set: TestSet, blocks: Sequence[str], share: float, settled: dict[str, bool], chance: random.Random
) -> dict[str, bool]:
    columns = test_set.items.attributes
    strata: dict[Hashable, set[str]] = defaultdict(set)
    groups: dict[str, set[str]] = defaultdict(set)
    for block, label, *values in zip(blocks, test_set.gold, *columns.values(), strict=True):
        attributes = dict(zip(columns, values, strict=True))
        group, stratum = attributes.get("group", ""), test_set.task.stratum(label, attributes)
        groups[block].add(group)
        for key in ((group, stratum), group) if group else (stratum,):
            strata[key].add(block)
    alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for block in sorted(groups):
        alike[tuple(sorted(groups[block]))].append(block)
    # The whole set is a stratum too, so that neither part is empty.
    divisible = sorted(
        (sorted(members) for members in [*strata.values(), groups] if len(members) > 1), key=len
    )

    def count_one_sided(parts: dict[str, bool]) -> int:
        return sum(len({parts[block] for block in members}) == 1 for members in divisible)

    # Strata overlap, so serving one may use up another's blocks. Another draw then does better.
    draws = []
    for _ in range(DRAWS):
        parts = _serve_strata(divisible, dict(settled), chance)
        draws.append(_fill(map(alike.__getitem__, sorted(alike)), share, parts, chance))
        if not count_one_sided(draws[-1]):
            break
    return min(draws, key=count_one_sided)


def _serve_strata(strata: list[list[str]], parts: dict[str, bool], chance: random.Random) -> dict[str, bool]:
    for members in strata:
        for private in (True, False):
            if all(parts.get(block) is not private for block in members) and (
                free := [block for block in members if block not in parts]
            ):
                parts[chance.choice(free)] = private
    return parts


def _fill(
    sets: Iterable[list[str]], share: float, parts: dict[str, bool], chance: random.Random
) -> dict[str, bool]:
    """Each set holds the blocks of the same groups, and gets its share. Rounding is carried to the next."""
    size = 0
    for blocks in sets:
        free = [block for block in blocks if block not in parts]
        chance.shuffle(free)
        wanted = round(share * (size + len(blocks))) - round(share * size)
        wanted -= sum(parts.get(block, False) for block in blocks)
        parts |= {block: place < wanted for place, block in enumerate(free)}
        size += len(blocks)
    return parts
