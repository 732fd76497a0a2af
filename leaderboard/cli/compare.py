"""`goldboard compare`, and what the commands that test entries share."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leaderboard.cli.options import Entries, Json, with_test_set
from leaderboard.cli.output import Number, print_json, print_messages, print_table

if TYPE_CHECKING:
    from scoring.progress import Progress
    from scoring.scales import Scale
    from scoring.statistics import Interval
    from scoring.statistics.compare import Comparisons, Standing
    from scoring.testset import Entry, TestSet

commands = typer.Typer()

PANEL = "Significance tests"
Metric = Annotated[str | None, typer.Option(help="By default, the one that ranks.", metavar="NAME")]
Block = Annotated[
    str | None,
    typer.Option(
        help="What is swapped or resampled as a whole: item, segment, session, id-prefix or a field. "
        "By default, the task's.",
        metavar="NAME",
        rich_help_panel=PANEL,
    ),
]
Shuffles = Annotated[
    int | None,
    typer.Option(min=1, help="Swaps or resamples per test: 10,000 by default.", rich_help_panel=PANEL),
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.", rich_help_panel=PANEL)]


@commands.command()
@with_test_set
def compare(
    test_set: "TestSet",
    entries: Entries,
    metric: Metric = None,
    block: Block = None,
    shuffles: Shuffles = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Test which differences between entries are significant."""
    from scoring.statistics.compare import compare

    if len(entries) < 2:
        raise typer.BadParameter("Give two entries or more.", param_hint="ENTRY...")
    with progress_bar("Testing pairs") as progress:
        read = read_with_warnings(test_set, entries)
        result = compare(test_set, read, metric, block=block, shuffles=shuffles, seed=seed, progress=progress)
    if as_json:
        print_json(result.to_json())
    else:
        _print_entries(result)
        _print_pairs(result)


def read_with_warnings(test_set: "TestSet", paths: list[Path]) -> list["Entry"]:
    from scoring.entries import read_entries

    print_messages(test_set.warnings)
    entries = list(read_entries(test_set, paths))
    for entry in entries:
        print_messages(entry.warnings)
    return entries


@contextmanager
def progress_bar(title: str) -> Iterator["Progress"]:
    """A bar on a terminal's standard error. In a log, a long run writes a line every ten seconds."""
    from rich.console import Console
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    with Bar(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=1)
        logged = bar.get_time()

        def show(done: float) -> None:
            nonlocal logged
            bar.update(task, completed=done)
            if bar.disable and bar.get_time() - logged >= 10:
                logged = bar.get_time()
                console.print(f"{title}: {done:.0%}")

        yield show


def p_text(p_value: float) -> str:
    if math.isnan(p_value):
        return "–"
    return f"{p_value:.4f}" if p_value >= 0.00005 else "<0.0001"


def _span(interval: "Interval", scale: "Scale") -> str | None:
    return f"{scale.format(interval.low)} to {scale.format(interval.high)}" if interval.is_finite else None


def _ranks(standing: "Standing") -> str | None:
    if (ranks := standing.ranks) is None:
        return None
    return str(ranks.best) if ranks.best == ranks.worst else f"{ranks.best} to {ranks.worst}"


def _print_entries(result: "Comparisons") -> None:
    rows = [
        {
            "entry": s.entry,
            result.metric: Number(result.scale.format(s.score)),
            "95% interval": _span(s.interval, result.scale),
            "rank": _ranks(s),
        }
        for s in result.entries
    ]
    leader, *others = result.entries
    with_score = " that has a score" if others[-1].score is None else ""
    if result.caveat:
        note = result.caveat
    elif leader.score is None:
        note = f"No entry has a score in {result.metric}."
    elif alike := [s.entry for s in others if s.ranks and s.ranks.like_leader]:
        note = f"No significant difference from {leader.entry}: {', '.join(alike)}."
    else:
        note = f"{leader.entry} is significantly better than every other entry{with_score}."
    if not result.caveat:
        note += " Ranks are at 0.05, with Holm's correction."
    print_table(rows, note=f"Lower is better. {note}" if result.scale.lower_is_better else note)


def _print_pairs(result: "Comparisons") -> None:
    drawn = "resamples" if result.test == "bootstrap" else "shuffles"
    rows = [
        {
            "a": a,
            "b": b,
            "a - b": Number(result.scale.format(test.difference)),
            "95% interval": _span(test.interval, result.scale),
        }
        | {"p": p_text(test.p_value), drawn: "all" if test.exact else f"{test.shuffles:,}"}
        for (a, b), test in result.pairs.items()
    ]
    note = f"Block: {result.block}, {result.blocks:,} in all. These p-values are two-sided and uncorrected."
    print_table(rows, note=f"Paired {result.test} test. {note}")
