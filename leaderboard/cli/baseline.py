"""`goldboard baseline`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leaderboard.cli.options import with_gold_or_inputs
from leaderboard.cli.output import check_replaceable, save_entry

if TYPE_CHECKING:
    from scoring.testset import TestSet

commands = typer.Typer()


@commands.command()
@with_gold_or_inputs
def baseline(
    test_set: "TestSet", out: Annotated[Path, typer.Option(help="Where to save the entry, in JSON Lines.")]
) -> None:
    """Run the task's baseline on the test set's inputs, and save its predictions as an entry."""
    from scoring.baselines.entry import baseline

    check_replaceable(out)
    save_entry(baseline(test_set).data, out)
    print(f"Saved the baseline's predictions for {len(test_set.items):,} items as {out}")
