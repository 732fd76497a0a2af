"""`goldboard ensemble` and `goldboard oracle`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from leaderboard.cli.compare import Block, Metric, Seed, Shuffles, p_text, progress_bar, read_with_warnings
from leaderboard.cli.options import Entries, Json, with_test_set
from leaderboard.cli.output import Number, check_replaceable, print_json, print_table, save_entry

if TYPE_CHECKING:
    from scoring.ensembles import Oracle, TopK
    from scoring.ensembles.api import Ensemble
    from scoring.statistics import PairedTest
    from scoring.testset import TestSet

commands = typer.Typer()


RULES = "union, intersection, majority, plurality, or one of the task's own, such as mean."
Printer = Callable[[str, float | None], Number]
"""Writes a score as its metric asks."""
RankBy = Annotated[
    str | None,
    typer.Option(
        help="The metric that ranks entries and breaks ties. By default, the first.", metavar="NAME"
    ),
]


@commands.command()
@with_test_set
def ensemble(
    test_set: "TestSet",
    entries: Entries,
    rule: Annotated[
        str | None, typer.Option(help=f"{RULES} By default, the task's first, else majority.", metavar="NAME")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Save the ensemble as an entry, in JSON Lines.")] = None,
    top_k: Annotated[
        bool, typer.Option("--top-k", help="Combine the best 3, 5, 10 and all entries.")
    ] = False,
    rank_by: RankBy = None,
    block: Block = None,
    shuffles: Shuffles = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Combine entries, and score the result."""
    from scoring.ensembles import api

    if top_k and out:
        raise typer.BadParameter("It makes many ensembles: leave out --out.", param_hint="--top-k")
    _check_rule(test_set, rule)
    read, settings = read_with_warnings(test_set, entries), _settings(rank_by, block, shuffles, seed)
    if out:
        check_replaceable(out, entries)
    if top_k:
        with progress_bar("Voting") as progress:
            table = api.top_k(test_set, read, rule, progress=progress, **settings)
        if as_json:
            print_json(table.to_json())
        else:
            _print_top_k(table, _printer(test_set))
        return
    result = api.ensemble(test_set, read, rule, **settings)
    if out:
        save_entry(result.file().data, out)
    if as_json:
        print_json(result.to_json())
    else:
        _print_ensemble(result, _printer(test_set))


@commands.command()
@with_test_set
def oracle(
    test_set: "TestSet",
    entries: Entries,
    metric: Metric = None,
    rule: Annotated[
        str | None, typer.Option(help=f"{RULES} By default, each but plurality.", metavar="NAME")
    ] = None,
    held_out: Annotated[bool, typer.Option(help="Also estimate the gain on unseen sessions.")] = True,
    rank_by: RankBy = None,
    block: Block = None,
    shuffles: Shuffles = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Find the subset of the entries whose ensemble scores best."""
    from scoring.ensembles import api

    _check_rule(test_set, rule)
    read, settings = read_with_warnings(test_set, entries), _settings(rank_by, block, shuffles, seed)
    with progress_bar("Searching") as progress:
        oracles = api.oracle(test_set, read, metric, rule, held_out=held_out, progress=progress, **settings)
    if as_json:
        print_json(oracles.to_json())
    else:
        _print_oracles(oracles, _printer(test_set))


def _check_rule(test_set: "TestSet", rule: str | None) -> None:
    from scoring.ensembles import rules_of

    offered = rules_of(test_set.task)
    if offered and rule is not None and rule not in offered:
        raise typer.BadParameter(f"Choose one of: {', '.join(offered)}.", param_hint="--rule")


def _printer(test_set: "TestSet") -> Printer:
    return lambda metric, value: Number(test_set.task.metrics[metric].scale.format(value))


def _settings(rank_by: str | None, block: str | None, shuffles: int | None, seed: int) -> dict[str, Any]:
    from scoring.statistics import SHUFFLES

    return {"rank_by": rank_by, "block": block, "shuffles": shuffles or SHUFFLES, "seed": seed}


def _print_ensemble(result: "Ensemble", shown: Printer) -> None:
    rows = [
        {"metric": name, "ensemble": shown(name, result.metrics[name]), "": versus.mark}
        | {"best single": shown(name, versus.comparison.score_b), "entry": versus.best.name}
        | {"p": p_text(versus.comparison.p_value)}
        for name, versus in result.versus.items()
    ]
    rule = result.rule.replace("_", " ").capitalize()
    title = f"{rule} of {', '.join(member.name for member in result.members)}"
    print_table(rows, title, _marks(next(iter(result.versus.values())).comparison))


def _print_top_k(table: "TopK", shown: Printer) -> None:
    rows = [
        {"rule": "best single", "k": 1} | {name: str(shown(name, v)) for name, v in table.best_single.items()}
    ]
    rows += [
        {"rule": row.rule, "k": row.k}
        | {name: f"{shown(name, v)}{row.versus[name].mark}" for name, v in row.metrics.items()}
        for row in table.rows
    ]
    print_table(rows, f"Ensembles of the best k entries by {table.rank_by}", table.caption)


def _print_oracles(oracles: list["Oracle"], shown: Printer) -> None:
    metric = oracles[0].metric
    rows = [
        {
            "rule": row.rule,
            metric: shown(metric, row.value),
            "members": [member.name for member in row.members],
        }
        for row in oracles
    ]
    search = "Every subset was tried." if oracles[0].exact else "Not exact: a beam search may miss the best."
    print_table(
        rows, "Oracle", f"{search} The members were chosen on the test set, so expect less on new data."
    )
    print_table(
        [
            {"metric": name} | {row.rule: shown(name, row.metrics[name]) for row in oracles}
            for name in oracles[0].metrics
        ]
    )
    if held := {row.rule: row.held_out for row in oracles if row.held_out}:
        rows = [
            {"rule": rule, metric: shown(metric, estimate.value), "": estimate.mark}
            | {"best single": shown(metric, estimate.best_single)}
            | {"p": p_text(estimate.comparison.p_value)}
            for rule, estimate in held.items()
        ]
        marks = _marks(next(iter(held.values())).comparison)
        print_table(rows, "Held-out estimate", f"Chosen on each half, scored on the other. {marks}")


def _marks(test: "PairedTest") -> str:
    from scoring.ensembles import MARK_ALPHA

    blocks = f"block: {test.block}, {test.blocks:,} in all"
    return f"+ is better and − worse at p < {MARK_ALPHA}, uncorrected ({blocks})."
