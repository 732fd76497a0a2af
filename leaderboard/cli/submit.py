"""`goldboard submit`, for teams."""

import json
import secrets
import shlex
import sys
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from leaderboard.cli.options import assignments, check_typed, parse_columns
from leaderboard.services.errors import UserError
from scoring.files import File

commands = typer.Typer()
PANEL = "Take part"
# A check waits in the same queue as entries, which may be long just before a deadline.
CHECK_SECONDS = 3

Url = Annotated[str, typer.Option(envvar="GOLDBOARD_URL", help="The site's address.")]
Token = Annotated[str, typer.Option(envvar="GOLDBOARD_TOKEN", hidden=True)]
Phase = Annotated[str | None, typer.Option(help="The open phase, by default.")]
Name = Annotated[str, typer.Option(help="A name for the entry.")]
Description = Annotated[str, typer.Option(help="A system description.")]
Fields = Annotated[
    list[str] | None,
    typer.Option(
        "--field", metavar="NAME=VALUE", help="An answer that the organizers require. May be repeated."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the site's answer as JSON.")]


@commands.command(rich_help_panel=PANEL)
def submit(
    challenge: str,
    track: str,
    file: Path,
    url: Url,
    token: Token = "",
    phase: Phase = None,
    name: Name = "",
    description: Description = "",
    fields: Fields = None,
    entry_column: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=NAME", help="The column to read, if the file has several that could be."),
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Spend a new entry on a file that you have sent before.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check a file, upload it, wait, and print its scores. Your token goes in GOLDBOARD_TOKEN."""
    from leaderboard.cli.client import Client

    check_typed(challenge, track, phase or "", name, description, *(fields or []), *(entry_column or []))
    chosen = {"columns": json.dumps(parse_columns(entry_column, "--entry-column"))}
    details = {"name": name, "description": description, "fields": json.dumps(parse_fields(fields))}
    entry = File.read(file)
    client = Client(url, token, challenge, track, phase)
    upload = {"file": (entry.name.encode(errors="replace").decode(), entry.data)}
    check = client.request("POST", f"{client.track}/checks", files=upload, data=chosen)
    check = client.wait(f"checks/{check['id']}", ("waiting", "running"), CHECK_SECONDS)
    if check["errors"]:
        _refuse(check, as_json, "Nothing was submitted.")
    # The site ties the key to the file, so running this command twice spends one entry.
    key = secrets.token_hex() if again else "goldboard-submit"
    details |= chosen | {"again": json.dumps(again)}
    made = client.request(
        "POST", f"{client.track}/entries", files=upload, data=details, headers={"Idempotency-Key": key}
    )
    if made.get("repeated"):
        changed = " It now has the details that you gave." if name or description or fields else ""
        print(f"You had sent this file before, so no new entry was made.{changed}", file=sys.stderr)
        print("To spend a new entry on it, add --again.", file=sys.stderr)
    print_outcome(client.outcome(made["id"]), client.url, as_json)


def parse_fields(fields: list[str] | None) -> dict[str, str]:
    return dict(assignments(fields, "--field", '"Used external data=no"'))


def _refuse(found: dict[str, Any], as_json: bool, *last: str) -> NoReturn:
    if as_json:
        print(json.dumps(found, ensure_ascii=False))
    lines = list(found["errors"])
    for question in found["questions"]:
        lines.append("To choose a column, run this command again with one of these options:")
        for candidate in question["candidates"]:
            option = shlex.join(["--entry-column", f"{question['role']}={candidate['column']}"])
            lines.append(f"  {option}    first values: {', '.join(map(repr, candidate['sample']))}")
    raise UserError("\n".join([*lines, *last]))


def print_outcome(entry: dict[str, Any], url: str, as_json: bool) -> None:
    if entry["status"] != "scored":
        _refuse(entry, as_json)
    if as_json:
        print(json.dumps(entry, ensure_ascii=False))
        return
    for message in (*entry["notes"], *entry["warnings"]):
        print(message, file=sys.stderr)
    print(f"Your entry is in: {url}/entries/{entry['id']}/")
    if entry["metrics"] is None:
        print("It is valid. Its scores are hidden until the results are published.")
    elif entry["part"] != "all":
        print(f"Scores on the {entry['part']} part of the test set:")
    for metric, score in (entry["printed_metrics"] or {}).items():
        print(f"{metric:<28}{score}")
