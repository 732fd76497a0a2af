"""The `goldboard` command. Its modules import what a command needs inside that command, to start quickly."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from leaderboard.cli import (
    backup,
    baseline,
    compare,
    ensemble,
    live,
    manage,
    production,
    report,
    score,
    scorer,
    serve,
    submit,
)
from leaderboard.services.errors import UserError
from scoring.problems import InputError

app = typer.Typer(
    help="Run a shared task, or score and analyse its entries offline.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (
    serve,
    manage,
    backup,
    production,
    scorer,
    submit,
    live,
    score,
    compare,
    ensemble,
    baseline,
    report,
):
    app.add_typer(module.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"goldboard {version('goldboard')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Most objects are imported code, which the collector would walk through again and again, and at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]  # As stderr does.
    try:
        app()
    except (InputError, UserError) as error:
        print(error, file=sys.stderr)
        sys.exit(1)
