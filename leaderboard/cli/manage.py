"""Commands that change a site's data. They work whether or not it is running."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leaderboard.cli import drafts
from leaderboard.cli.site import prepare
from leaderboard.cli.submit import check_typed
from leaderboard.services.errors import UserError

if TYPE_CHECKING:
    from leaderboard.models import Challenge

commands = typer.Typer()
PANEL = "Manage a site"


def _challenge(slug: str) -> "Challenge":
    from leaderboard.models import Challenge

    check_typed(slug)
    if found := Challenge.objects.filter(slug=slug).first():
        return found
    known = ", ".join(Challenge.objects.values_list("slug", flat=True)) or "none yet"
    raise UserError(f"There is no challenge “{slug}”. This site has: {known}.")


@commands.command(rich_help_panel=PANEL)
def admin(email: str) -> None:
    """Make an administrator, and print a link that logs them in once."""
    prepare()
    from leaderboard.services.teams import accounts

    check_typed(email)
    user = accounts.make_administrator(email)
    print(f"{user.email} is an administrator. This link logs in once, within three days:")
    print(accounts.login_link(user))


@commands.command("import", rich_help_panel=PANEL)
def import_bundle(
    bundle: Annotated[Path, typer.Argument(help="A folder or zip with a challenge.toml.")],
) -> None:
    """Add a challenge from a bundle. It is public at once, and its entries are queued."""
    prepare()
    from django.conf import settings

    from leaderboard.models import Entry, Gold
    from leaderboard.services.bundles import load, source

    with source.opened(bundle) as files:
        challenge = load.load(files)
    for gold in Gold.objects.filter(board__track__challenge=challenge):
        for message in (*gold.remarks, *gold.warnings):
            print(f"Gold of {gold.board}: {message}")
    queued = Entry.objects.filter(team__challenge=challenge).count()
    print(
        f"Imported “{challenge}” and queued {queued} entries: "
        f"{settings.PUBLIC_URL}{challenge.get_absolute_url()}"
    )


@commands.command(rich_help_panel=PANEL)
def export(challenge: str, out: Annotated[Path, typer.Argument(help="The zip to write.")]) -> None:
    """Write a challenge as a bundle, with its gold, entries and scores."""
    prepare()
    from leaderboard.services import audit
    from leaderboard.services.bundles import export

    found = _challenge(challenge)
    try:
        with drafts.opened(out.parent) as draft:
            export.write(found, draft)
            drafts.keep(draft, out)
    except OSError as error:
        raise UserError(f"Cannot write {out}: {error.strerror or error}.") from error
    audit.record(found, None, "Exported the challenge")
    print(f"Wrote {out}. It holds the hidden gold, so keep it private.")


@commands.command(rich_help_panel=PANEL)
def team(challenge: str, name: str) -> None:
    """Add an approved team, and print its API token as the last line."""
    prepare()
    from django.conf import settings
    from django.urls import reverse

    from leaderboard.services import audit
    from leaderboard.services.teams import membership

    check_typed(name)
    found = _challenge(challenge)
    made = membership.add(found, name)
    audit.record(found, None, f"Added the team “{made}”")
    invitation = reverse("join", args=[found.slug, made.invitation])
    print(f"Added “{made}”. Its members join at {settings.PUBLIC_URL}{invitation}\nIts API token:")
    print(membership.issue_token(made, "Made on the server"))
