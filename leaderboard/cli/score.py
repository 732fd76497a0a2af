"""`goldboard score` and `goldboard check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leaderboard.cli.options import Entries, Json, with_gold_or_inputs, with_test_set
from leaderboard.cli.output import print_json, print_messages, print_table

if TYPE_CHECKING:
    from scoring.testset import TestSet

commands = typer.Typer()


@commands.command()
@with_test_set
def score(
    test_set: "TestSet",
    entries: Entries,
    breakdowns: Annotated[
        bool, typer.Option("--breakdowns", help="Also print scores per class, slot or topic.")
    ] = False,
    split: Annotated[
        Path | None, typer.Option(help="A released split.csv, which gives each id its part.")
    ] = None,
    part: Annotated[str | None, typer.Option(help="The part of --split to score, such as private.")] = None,
    as_json: Json = False,
) -> None:
    """Score entries against the gold."""
    from scoring import scores

    if (split is None) != (part is None):
        raise typer.BadParameter("Give --split and --part together.", param_hint="--part")
    print_messages(test_set.warnings)
    if not as_json:
        print_messages((f"gold: {note}." for note in test_set.notes), "note")
    results = scores.score(
        test_set, entries, scores.part_rows(test_set, split, part) if split and part else None
    )
    if as_json:
        print_json([result.to_json() for result in results])
        return
    for result in results:
        print_messages((f"{result.entry.name}: {note}." for note in result.entry.notes), "note")
        print_messages(result.entry.warnings)
    rows = [
        {"entry": result.entry.name, **result.metrics}
        | ({"coverage": result.entry.coverage} if test_set.task.options.partial else {})
        for result in results
    ]
    if len(rows) == 1:
        title = results[0].entry.name
        print_table([{"metric": name, "score": rows[0][name]} for name in list(rows[0])[1:]], title)
    else:
        print_table(rows)
    for result in results:
        if result.groups:
            by_group = [{"group": name, **metrics} for name, metrics in result.groups.items()]
            print_table(by_group, f"{result.entry.name}: By group")
    for result in results if breakdowns else ():
        for breakdown in test_set.task.breakdowns:
            if table := result.breakdowns[breakdown.name]:
                print_table(table, f"{result.entry.name}: {breakdown.title}", breakdown.note)


@commands.command()
@with_gold_or_inputs
def check(test_set: "TestSet", entries: Entries, as_json: Json = False) -> None:
    """Check that entries can be scored. The exit status is 1 if any is refused."""
    from scoring import scores

    checks = scores.check(test_set, entries)
    for result in checks:
        print_messages(result.errors, "error")
        if not as_json:
            print_messages((f"{result.entry}: {note}." for note in result.notes), "note")
            print_messages(result.warnings)
    if as_json:
        print_json([result.to_json() for result in checks])
    else:
        print_table(
            [
                {"entry": c.entry, "result": "refused" if c.errors else "valid", "warnings": len(c.warnings)}
                for c in checks
            ]
        )
    if any(result.errors for result in checks):
        raise typer.Exit(1)
