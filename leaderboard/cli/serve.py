"""Commands that run the site."""

import os
import socket
from typing import Annotated
from urllib.parse import urlsplit

import typer

from leaderboard.cli.site import prepare
from leaderboard.server import data_dir
from leaderboard.services.errors import UserError

commands = typer.Typer()
PANEL = "Run a site"

Port = Annotated[int, typer.Option(min=0, max=65535)]
Host = Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 for all.")]
PublicUrl = Annotated[
    str,
    typer.Option(
        envvar="GOLDBOARD_PUBLIC_URL", help="Where users reach the site, such as https://task.example.org."
    ),
]


def listen(host: str, port: int, public_url: str) -> socket.socket:
    """Take the port, and settle the site's address before the settings are read."""
    public_url = public_url.strip().rstrip("/")
    address = urlsplit(public_url)
    if public_url and (address.scheme not in ("http", "https") or not address.hostname or address.path):
        raise typer.BadParameter(
            "Give a scheme and a host alone, such as https://task.example.org.", param_hint="--public-url"
        )
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port."
        ) from error
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    if not public_url:
        if host in ("0.0.0.0", "::"):
            if os.environ.get("EMAIL_URL"):
                raise UserError("Links in mail need the site's address. Give it with --public-url.")
            host = "127.0.0.1"
            os.environ.setdefault("GOLDBOARD_HOSTS", "*")
        public_url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    os.environ["GOLDBOARD_PUBLIC_URL"] = public_url
    data_dir.remember_url(public_url)
    return listener


def _run(listener: socket.socket) -> None:
    from leaderboard.server import processes, supervisor

    parts = [*processes.workers(), processes.beat(), processes.web(listener)]
    print(
        f"Goldboard is at {data_dir.served_url()}, with its data in {data_dir.data_folder()}. "
        "Ctrl-C stops it.",
        flush=True,
    )
    supervisor.supervise(parts)


@commands.command(rich_help_panel=PANEL)
def serve(port: Port = 8000, host: Host = "127.0.0.1", public_url: PublicUrl = "") -> None:
    """Run the site and its workers on this machine."""
    listener = listen(host, port, public_url)
    prepare()
    _run(listener)


@commands.command(rich_help_panel=PANEL)
def demo(port: Port = 8000) -> None:
    """Serve three simulated challenges, and print logins for them."""
    os.environ.setdefault("GOLDBOARD_DATA", str(data_dir.user_folder("goldboard-demo")))
    listener = listen("127.0.0.1", port, "")
    prepare()
    from leaderboard.services import demo

    print(demo.install())
    _run(listener)
