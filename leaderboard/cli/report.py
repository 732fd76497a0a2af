"""`goldboard report` and `goldboard analyse`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from leaderboard.cli.compare import Block, Seed, Shuffles, progress_bar, read_with_warnings
from leaderboard.cli.options import Entries, Json, assignments, with_test_set
from leaderboard.cli.output import print_json, print_table

if TYPE_CHECKING:
    from scoring.analyses import Study
    from scoring.testset import TestSet

commands = typer.Typer()

RankBy = Annotated[
    str | None, typer.Option("--metric", "--rank-by", help="The metric that ranks.", metavar="NAME")
]
Teams = Annotated[
    list[str] | None,
    typer.Option(
        help="The team of an entry whose name does not tell. May be repeated.", metavar="ENTRY=TEAM"
    ),
]
Text = Annotated[bool, typer.Option("--text", help="Include single items, with their text and labels.")]


@commands.command()
@with_test_set
def report(
    test_set: "TestSet",
    context: typer.Context,
    entries: Entries,
    out: Annotated[Path, typer.Option(help="A folder, or a file that ends in .zip.")],
    title: Annotated[str, typer.Option(help="By default, the task's.")] = "",
    rank_by: RankBy = None,
    team: Teams = None,
    descriptions: Annotated[
        Path | None, typer.Option(help="A folder of text files, each named after an entry or team.")
    ] = None,
    dev: Annotated[Path | None, typer.Option(help="A development set, for the corpus statistics.")] = None,
    skip: Annotated[
        list[str] | None, typer.Option(help="An analysis to leave out. May be repeated.", metavar="NAME")
    ] = None,
    text: Text = False,
    pdf: Annotated[
        bool, typer.Option("--pdf", help="Also save figures as PDF. Needs the pdf extra.")
    ] = False,
    block: Block = None,
    shuffles: Shuffles = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Write the tables and figures of an overview paper, as HTML, LaTeX and CSV."""
    from scoring import reports
    from scoring.files import File

    with progress_bar("Writing the report") as progress:
        study = _study(
            test_set,
            entries,
            team,
            shuffles,
            rank_by=rank_by,
            block=block,
            seed=seed,
            descriptions=descriptions,
            gold_sha256=File.read(context.params["gold"]).sha256,
            other_sets={"Development": File.read(dev)} if dev else {},
        )
        files = reports.report(
            study, out, title=title, text=text, pdf=pdf, skip=skip or (), progress=progress
        )
    if as_json:
        print_json({"out": str(out), "files": sorted(files)})
    else:
        print(f"Wrote {len(files)} files to {out}. Open index.html there, or run xelatex on report.tex.")


@commands.command()
@with_test_set
def analyse(
    test_set: "TestSet",
    name: Annotated[str, typer.Argument(metavar="ANALYSIS", help='Such as "confusion"; "list" shows all.')],
    entries: Entries,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", help="A parameter of the analysis. May be repeated.", metavar="NAME=VALUE"),
    ] = None,
    rank_by: RankBy = None,
    team: Teams = None,
    text: Text = False,
    block: Block = None,
    shuffles: Shuffles = None,
    seed: Seed = 0,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV in place of a table.")] = False,
    as_json: Json = False,
) -> None:
    """Run one of the report's analyses, or read the items one by one."""
    from scoring.analyses import analyses_of, analysis_named
    from scoring.analyses.tables import records

    given: dict[str, list[str]] = {}
    for key, value in assignments(settings, "--set", "min_support=10"):
        given.setdefault(key, []).append(value)
    study = _study(test_set, entries, team, shuffles, rank_by=rank_by, block=block, seed=seed)
    if name == "list":
        listed = [
            {
                "analysis": one.name,
                "title": one.describe(study.task.words)[0],
                "parameters": [p.name for p in one.parameters(study)],
            }
            for one in analyses_of(study.task).values()
            if one.applies(study)
        ]
        (print_json if as_json else print_table)(listed)
        return
    with progress_bar("Analysing") as progress:
        result = analysis_named(name, study.task).run(study, given, text=text, progress=progress)
    if as_json:
        print_json(json.loads(json.dumps(records(result.table), default=str)))
    elif as_csv:
        print(result.csv(), end="")
    else:
        columns = result.columns()
        cells = zip(*([cell.text + cell.mark for cell in column.cells] for column in columns), strict=True)
        names = [name for name in result.table.attrs["printed"] if name in result.table]
        print_table([dict(zip(names, row, strict=True)) for row in cells], result.title, result.caption)


def _study(
    test_set: "TestSet", paths: list[Path], teams: list[str] | None, shuffles: int | None, **settings: Any
) -> "Study":
    from scoring.analyses.loading import study
    from scoring.statistics import SHUFFLES

    named = dict(assignments(teams, "--team", "run1=Acme"))
    return study(
        test_set, read_with_warnings(test_set, paths), teams=named, shuffles=shuffles or SHUFFLES, **settings
    )
