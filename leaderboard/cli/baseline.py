"""`goldboard baseline`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leaderboard.cli.options import with_gold_or_inputs
from scoring.files import File
from scoring.findings import refusal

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
    from scoring.formats.facts import holds_facts

    # A slip of the shell may name the gold or the training set.
    if out.is_file() and out.stat().st_size and not holds_facts(File.read(out)):
        raise refusal(str(out), "would be overwritten, but is no saved baseline", "Choose another name.")
    entry = baseline(test_set)
    try:
        out.write_bytes(entry.data)
    except OSError as error:
        raise refusal(str(out), f"cannot be written: {error.strerror}", "Check the path.") from error
    print(f"Saved the baseline's predictions for {len(test_set.items):,} items as {out}")
