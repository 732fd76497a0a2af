"""Options that several commands share, such as those that name a test set, and how they are read."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from leaderboard.services.errors import UserError

Entries = Annotated[list[Path], typer.Argument(metavar="ENTRY", help="Entry files: plain, gzip or zip.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON in place of a table.")]


def _option(
    name: str, kind: Any, help: str, default: Any = None, metavar: str | None = None
) -> inspect.Parameter:
    option = typer.Option(
        f"--{name.replace('_', '-')}", help=help, metavar=metavar, rich_help_panel="Test set"
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


_COLUMN = "a role such as id, text, input, group or label, and its name, dotted path or number."
_OPTIONS = [
    _option("task", str, "Such as classification, tagging or generation.", inspect.Parameter.empty, "NAME"),
    _option("gold", Path | None, "The labelled test set: a file, folder or archive."),
    _option("ontology", Path | None, "A file that lists the known classes, slots or values."),
    _option(
        "option", list[str] | None, "One of the task's own settings. May be repeated.", metavar="NAME=VALUE"
    ),
    _option("role", str | None, "Short for --option role=ROLE.", metavar="ROLE"),
    _option("train", Path | None, "The training set, for baselines and for AM-FM."),
    _option("dictionaries", Path | None, "A folder with a list of values per slot."),
    _option("gold_column", list[str] | None, f"A column of the gold: {_COLUMN}", metavar="ROLE=NAME"),
    _option("entry_column", list[str] | None, f"A column of the entries: {_COLUMN}", metavar="ROLE=NAME"),
    _option("partial", bool, "Score missing items as wrong, and ignore extra ones.", False),
]
_INPUTS = _option("inputs", Path | None, "The unlabelled test set, in place of --gold.")

Command = Callable[..., None]


def with_test_set(command: Command) -> Command:
    """Give a command the test set's options, and pass it the loaded TestSet as its first argument."""
    return _wrap(command, _OPTIONS)


def with_gold_or_inputs(command: Command) -> Command:
    """As `with_test_set`, for a command that needs no labels."""
    return _wrap(command, [*_OPTIONS, _INPUTS])


def _wrap(command: Command, options: list[inspect.Parameter]) -> Command:
    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        from scoring.scores import load

        given = {option.name: arguments.pop(option.name) for option in options}
        if (given["gold"] is None) == (given.get("inputs") is None):
            wanted = "either --gold or --inputs" if "inputs" in given else "--gold"
            raise typer.BadParameter(f"Give {wanted}.", param_hint="--gold")
        columns: dict[str, Any] = {
            f"{side}_columns": parse_columns(given.pop(f"{side}_column"), f"--{side}-column")
            for side in ("gold", "entry")
        }
        own = dict(assignments(given.pop("option"), "--option", "values=any"))
        command(load(**given, **columns, options=own), **arguments)

    parameters = [*list(inspect.signature(command).parameters.values())[1:], *options]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def check_typed(*arguments: str) -> None:
    """Bytes that the terminal's encoding does not explain reach Python as lone surrogates."""
    for argument in arguments:
        try:
            argument.encode()
        except UnicodeEncodeError as error:
            raise UserError(f"{argument!r} is not valid text. Set your terminal to UTF-8.") from error


def parse_columns(values: list[str] | None, option: str) -> dict[str, str]:
    """A role that is given several times gets all of those columns."""
    found: dict[str, list[str]] = {}
    for role, name in assignments(values, option, "label=prediction"):
        found.setdefault(role, []).append(name)
    return {role: ",".join(names) for role, names in found.items()}


def assignments(values: list[str] | None, option: str, example: str) -> list[tuple[str, str]]:
    """The NAME=VALUE arguments of an option that may be repeated."""
    if not all("=" in value for value in values or ()):
        raise typer.BadParameter(f"Write a name, = and its value, as in {example}.", param_hint=option)
    return [(name, value) for name, _, value in (value.partition("=") for value in values or ())]
