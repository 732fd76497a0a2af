"""`goldboard live`, for teams: the site's turns, answered by a function on the team's own machine."""

import importlib
import json
import os
import sys
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from leaderboard.cli.options import check_typed
from leaderboard.cli.output import print_json, print_messages
from leaderboard.cli.submit import (
    PANEL,
    AsJson,
    Description,
    Fields,
    Name,
    Phase,
    Token,
    Url,
    parse_fields,
    print_outcome,
)
from leaderboard.services.errors import UserError

if TYPE_CHECKING:
    from leaderboard.cli.client import Client

commands = typer.Typer()
RESUME = "The answers so far are kept. Run this command again to go on."

Json = dict[str, Any]
System = Callable[[Json], Any]


@commands.command(rich_help_panel=PANEL)
def live(
    challenge: str,
    track: str,
    function: Annotated[str, typer.Argument(help="module:function. It takes a turn and returns the answer.")],
    url: Url,
    token: Token = "",
    phase: Phase = None,
    name: Name = "",
    description: Description = "",
    fields: Fields = None,
    test: Annotated[bool, typer.Option("--test", help="Use invented turns, and no quota.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Spend a new run after one has finished.")] = False,
    timeout: Annotated[float, typer.Option(min=0.1, help="Seconds to wait for the site, then retry.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Run your system turn by turn, and print its scores. Run it again to resume after any fault."""
    from leaderboard.cli.client import Client

    check_typed(challenge, track, phase or "", name, description, *(fields or []))
    client = Client(url, token, challenge, track, phase, timeout)
    system = _load(function)
    asked = {"test": test, "name": name, "description": description, "fields": parse_fields(fields)}
    run = _open(client, asked, again)
    print(f"The run's page: {client.url}/runs/{run['id']}/", file=sys.stderr)
    answer_all(client, run["id"], system)
    run = client.request("GET", f"runs/{run['id']}")
    print_messages(run["warnings"])
    if run["status"] != "finished":
        raise UserError(f"The run is {run['status']}. {run['reason']}")
    if run["reason"]:
        print_messages(
            [f"The run ended after {run['answered']:,} of {run['turns']:,} turns. {run['reason']}"]
        )
    if not test:
        print_outcome(client.outcome(run["entry"]), client.url, as_json)
    elif as_json:
        print_json(run)
    else:
        print("Your system answered every invented turn. Leave out --test to start the real run.")


def _load(target: str) -> System:
    module, _, name = target.partition(":")
    module = module.removesuffix(".py").removeprefix("./").replace("/", ".")
    if not all(module.split(".")) or not name:
        raise UserError(f"“{target}” does not name a function. Write it as module:function.")
    sys.path.insert(0, os.getcwd())
    try:
        found = getattr(importlib.import_module(module), name, None)
    except ImportError as error:
        raise UserError(f"Cannot import {module} from this folder: {error}.") from error
    if not callable(found):
        raise UserError(f"{module} has no function “{name}”.")
    return found


def _open(client: "Client", asked: Json, again: bool) -> Json:
    """The run to work on. Typing the command twice spends one run."""
    earlier = [] if asked["test"] else client.request("GET", f"{client.track}/runs")
    latest = next((run for run in earlier if not run["test"] and run["status"] != "cancelled"), None)
    if latest and latest["status"] == "paused":
        return client.request("POST", f"runs/{latest['id']}/resume", json={"url": ""})
    if latest and latest["status"] == "finished" and not again:
        print("Your team's run has finished already. To spend another, add --again.", file=sys.stderr)
        return latest
    if latest and latest["status"] != "finished" and latest["mode"] == "client":
        return latest
    return client.request("POST", f"{client.track}/runs", json=asked)


def answer_all(client: "Client", run_id: str, system: System) -> None:
    from rich.console import Console
    from rich.progress import Progress

    step = client.request("POST", f"runs/{run_id}/turn")
    if request := step["request"]:
        # A function that keeps state has lost it, if the run stopped within a session.
        for count, earlier in enumerate(request["history"]):
            _ask(system, request | earlier | {"history": request["history"][:count]})
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Answering", total=step["turns"])
        while request := step["request"]:
            turn, scored = request["turn"], request["scored"]
            answer = _ask(system, request)
            body = _encode(turn, answer if scored else None)
            try:
                step = client.request(
                    "POST",
                    f"runs/{run_id}/answers",
                    content=body,
                    headers={"Content-Type": "application/json"},
                )
            except UserError as error:
                raise UserError(f"Turn {turn}: {error}\n{RESUME}") from error
            progress.update(bar, completed=step["answered"])


def _ask(system: System, request: Json) -> Any:
    try:
        return system(request)
    except Exception as error:
        traceback.print_exception(error)
        raise UserError(f"Your function failed. {RESUME}") from error


def _encode(turn: str, answer: Any) -> str:
    try:
        return json.dumps({"turn": turn, "answer": answer}, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise UserError(f"Turn {turn}: your function's answer is not JSON: {error}.\n{RESUME}") from error
