"""Which boards score the same items, and so share one layout. It works in memory, and saves nothing."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product

from leaderboard.models import Board, Challenge, Gold, StoredFile, TestSet
from leaderboard.services.errors import Conflict
from leaderboard.services.gold.splits import Layout
from scoring import testset
from scoring.files import File
from scoring.problems import InputError


@dataclass(eq=False)
class OpenTestSet:
    row: TestSet
    layout: Layout
    boards: list[Board] = field(default_factory=list)
    golds: list[Gold] = field(default_factory=list)
    """Every version, of all its boards."""

    def write_layout(self) -> StoredFile:
        self.row.layout = StoredFile.write(self.layout.file())
        return self.row.layout


def get_fingerprints(file: File, loaded: testset.TestSet) -> set[str]:
    """Where tasks share a corpus, the gold stands for all that another choice of options would score."""
    task, found = loaded.task, set(loaded.fingerprints)
    choices = {option.name: option.choices for option in task.declared_options if option.choices}
    if choices and task.scored_fields(task.options.role):
        for values in product(*choices.values()):
            chosen = {**task.options.options, **dict(zip(choices, values, strict=True))}
            with suppress(InputError):  # The gold lacks those labels, and so cannot give them away.
                other = testset.TestSet.load(task.name, file, replace(task.options, options=chosen))
                found.update(other.fingerprints)
    return found


def find_or_add(
    known: list[OpenTestSet],
    challenge: Challenge,
    loaded: testset.TestSet,
    fingerprints: set[str],
    blank: Layout,
    bound_to: OpenTestSet | None,
) -> OpenTestSet:
    """The test set that has these items, or a new one. A board with entries stays `bound_to` its own."""
    matching = [each for each in known if each is bound_to or each.layout.shares_items(loaded, fingerprints)]
    in_use = [each for each in matching if each.boards]
    if len(in_use) > 1:
        names = " and ".join(sorted(f"“{each.boards[0]}”" for each in in_use))
        raise Conflict(
            f"This gold mixes the items of {names}, which are kept secret separately. Use one or the other."
        )
    if in_use:
        return in_use[0]
    if matching:
        # Teams may hold the inputs of gold that was since deleted, so its items keep their ids.
        blank.places = dict(matching[-1].layout.places)
    known.append(OpenTestSet(TestSet(challenge=challenge), blank))
    return known[-1]
