"""The organizer's own scorer, and its token."""

import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer.core import TyperCommand

from leaderboard.cli import output
from leaderboard.cli.manage import PANEL, find_challenge
from leaderboard.cli.options import check_typed
from leaderboard.cli.site import prepare
from leaderboard.services.errors import UserError
from scoring.files import File

if TYPE_CHECKING:
    from leaderboard.scorer.programs import Program
    from leaderboard.scorer.running import Runner
    from leaderboard.scorer.site import Site

commands = typer.Typer()


class WithCommand(TyperCommand):
    """What follows "--" is the program's command, also where the challenge and track are left out."""

    def parse_args(self, ctx: typer.Context, args: list[str]) -> list[str]:  # type: ignore[override]
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["command"] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])


@commands.command("scorer-token", rich_help_panel=PANEL)
def scorer_token(
    challenge: str, name: Annotated[str, typer.Option(help="To tell it from others in the panel.")] = ""
) -> None:
    """Make a token for `goldboard scorer`, and print it as the last line."""
    prepare()
    from leaderboard.services.scorers import tokens

    check_typed(name)
    secret = tokens.issue(find_challenge(challenge), name, None)
    print(f"This token can read the challenge's gold and entries. You can revoke it in the panel.\n{secret}")


@commands.command(cls=WithCommand, rich_help_panel=PANEL)
def scorer(
    context: typer.Context,
    challenge: Annotated[str, typer.Argument()] = "",
    track: Annotated[str, typer.Argument()] = "",
    url: Annotated[str, typer.Option(envvar="GOLDBOARD_URL", help="The site's address.")] = "",
    phase: Annotated[str | None, typer.Option(help="Score this phase's entries only.")] = None,
    once: Annotated[bool, typer.Option("--once", help="Stop when nothing waits.")] = False,
    ref: Annotated[
        Path | None, typer.Option(exists=True, help="The gold, a file or folder, in place of the site's.")
    ] = None,
    trial: Annotated[
        Path | None, typer.Option("--try", exists=True, help="Score this local entry, and print the result.")
    ] = None,
    program: Annotated[
        Path | None,
        typer.Option(
            exists=True, file_okay=False, help="A Codabench scoring program, in place of a command."
        ),
    ] = None,
    python: Annotated[str, typer.Option(help="The Python for --program. By default, Goldboard's.")] = "",
    image: Annotated[str, typer.Option(help="Run --program in this Docker or Podman image.")] = "",
    time_limit: Annotated[float, typer.Option(min=0.1, help="The seconds that one entry may take.")] = 600,
) -> None:
    """Score a track's entries with your own program, on this machine: ... CHALLENGE TRACK -- python score.py

    The token goes in GOLDBOARD_TOKEN. The program gets two more arguments, an input and an output folder.
    """
    from leaderboard.scorer.running import Runner
    from leaderboard.scorer.session import Session
    from leaderboard.scorer.site import Site

    runner = Runner(_choose_program(context.meta["command"], program, python, image), time_limit, ref)
    token = os.environ.get("GOLDBOARD_TOKEN", "")
    if not (url and track) and (challenge or not trial):
        raise UserError("Give --url, the challenge and the track, or --try with a file.")
    # To give its job back, end the program and delete its copy of the gold. `nohup` must still work.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        if trial:
            _try(runner, trial, Site(url, token, challenge, track, phase) if track else None)
        else:
            Session(Site(url, token, challenge, track, phase), runner).serve(once=once)
    except OSError as error:
        raise UserError(f"The program cannot be run on this machine: {error}") from error


def _choose_program(command: list[str], folder: Path | None, python: str, image: str) -> "Program":
    from leaderboard.scorer import programs

    if bool(command) == bool(folder):
        raise UserError("End with a command, such as “-- python score.py”, or else give --program FOLDER.")
    if not folder:
        if python or image:
            raise UserError("--python and --image go with --program FOLDER.")
        return programs.Command(command)
    return (
        programs.Container(folder, image) if image else programs.Sandboxed(folder, python or sys.executable)
    )


def _try(runner: "Runner", path: Path, site: "Site | None") -> None:
    from leaderboard.scorer import trial
    from leaderboard.scorer.session import say

    files = {"entry": File.read(path)}
    declared = site.list_metrics() if site else None
    if not runner.ref and (gold := site and site.fetch_gold()):
        files["gold"] = gold
    elif not runner.ref:
        say("The program gets no gold. Give it with --ref.")
    if items := site and site.fetch_items(files["entry"]):
        files["items"] = items
    outcome = runner.run(files)
    if outcome.log.strip():
        say(f"The program printed this, which only organizers see:\n{outcome.log.strip()}\n")
    output.print_table(trial.summarize(outcome, declared))
