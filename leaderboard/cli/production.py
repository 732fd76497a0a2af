"""Commands that each run one part of a production site, on as many machines as needed."""

import os
from typing import Annotated

import typer

from leaderboard.cli.serve import Host, Port, listen
from leaderboard.cli.site import configure, prepare
from leaderboard.services.errors import UserError

commands = typer.Typer()
PANEL = "Run a production site"

# One machine can keep these in its data folder. Several cannot, and no default would be safe.
REQUIRED = ("GOLDBOARD_PUBLIC_URL", "GOLDBOARD_SECRET_KEY", "DATABASE_URL", "REDIS_URL")


def _require_settings() -> None:
    if missing := [name for name in REQUIRED if not os.environ.get(name)]:
        raise UserError(f"Set {', '.join(missing)}. To run a site without set-up, use `goldboard serve`.")
    if not os.environ["GOLDBOARD_PUBLIC_URL"].startswith("https://"):
        raise UserError(
            "GOLDBOARD_PUBLIC_URL must be the https:// address of the proxy in front of the site."
        )


def _chosen(asked: list[str] | None, known: list[str]) -> list[str]:
    if unknown := set(asked or ()) - set(known):
        raise typer.BadParameter(f"{min(unknown)} is none of {', '.join(known)}.")
    return [name for name in known if not asked or name in asked]


@commands.command(rich_help_panel=PANEL)
def web(port: Port = 8000, host: Host = "127.0.0.1") -> None:
    """Serve pages and the API, behind a TLS proxy."""
    _require_settings()
    listener = listen(host, port, os.environ["GOLDBOARD_PUBLIC_URL"])
    prepare()
    from leaderboard.server import processes, supervisor

    supervisor.supervise([processes.web(listener)])


@commands.command(rich_help_panel=PANEL)
def workers(
    queues: Annotated[
        list[str] | None, typer.Argument(help="Of scoring, analysis, long, live and mail. All by default.")
    ] = None,
) -> None:
    """Run jobs."""
    _require_settings()
    prepare()
    from leaderboard.server import processes, supervisor
    from leaderboard.services.jobs.kinds import Queue

    supervisor.supervise(processes.workers([Queue(name) for name in _chosen(queues, list(Queue))]))


@commands.command(rich_help_panel=PANEL)
def beat() -> None:
    """Sweep up lost jobs, on a timer."""
    _require_settings()
    prepare()
    from leaderboard.server import processes, supervisor

    supervisor.supervise([processes.beat()])


@commands.command(rich_help_panel=PANEL)
def ready(
    parts: Annotated[
        list[str] | None, typer.Argument(help="Of database, broker, workers and beat. All by default.")
    ] = None,
) -> None:
    """Check that the site's parts work. The exit status is 1 if one does not."""
    configure()
    from leaderboard.services.operations import health

    checks = health.check_parts()
    chosen = _chosen(parts, list(checks))
    if failing := [part for part in chosen if not checks[part]]:
        raise UserError(f"Not ready: {', '.join(failing)}.")
    print(f"Ready: {', '.join(chosen)}.")
