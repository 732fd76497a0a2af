"""Commands that change a site's data. They work whether or not it is running."""

import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leaderboard.cli import drafts
from leaderboard.cli.options import check_typed
from leaderboard.cli.output import explaining_failure
from leaderboard.cli.site import prepare, storage_needed
from leaderboard.services.errors import UserError

if TYPE_CHECKING:
    from leaderboard.models import Challenge

commands = typer.Typer()
PANEL = "Manage a site"


def find_challenge(slug: str) -> "Challenge":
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
    bundle: Annotated[Path, typer.Argument(help="A folder or zip: Goldboard's, Codabench's or CodaLab's.")],
    slug: Annotated[str, typer.Option(help="A short name for it, in place of the bundle's.")] = "",
) -> None:
    """Add a challenge from a bundle. It is public at once, and its entries are queued."""
    prepare()
    from django.conf import settings

    from leaderboard.models import Entry, Gold
    from leaderboard.models.names import SLUG
    from leaderboard.services.codabench import importing

    if slug and not (re.match(SLUG, slug) and len(slug) <= 50):
        raise UserError("--slug takes up to 50 letters from a to z, digits, - and _.")
    imported = importing.import_bundle(bundle, slug=slug)
    challenge = imported.challenge
    for gold in Gold.objects.filter(board__track__challenge=challenge):
        for message in (*gold.remarks, *gold.warnings):
            print(f"Gold of {gold.board}: {message}")
    queued = Entry.objects.filter(team__challenge=challenge).count()
    print(
        f"Imported “{challenge}” and queued {queued} entries: "
        f"{settings.PUBLIC_URL}{challenge.get_absolute_url()}"
    )
    if imported.summary:
        print(f"\n{imported.summary}")


@commands.command(rich_help_panel=PANEL)
def export(challenge: str, out: Annotated[Path, typer.Argument(help="The zip to write.")]) -> None:
    """Write a challenge as a bundle, with its gold, entries and scores."""
    prepare()
    from leaderboard.services import audit
    from leaderboard.services.bundles import export

    found = find_challenge(challenge)
    with explaining_failure(out), drafts.opened(out.parent) as draft, storage_needed():
        export.write(found, draft)
        drafts.keep(draft, out)
    audit.record(found, None, "Exported the challenge")
    print(f"Wrote {out}. It holds the hidden gold, so keep it private.")


@commands.command(rich_help_panel=PANEL)
def archive(
    challenge: str,
    out: Annotated[Path, typer.Argument(help="A new folder, or a name that ends in .zip.")],
    url: Annotated[str, typer.Option(help="Where you will put it, for the BibTeX entry.")] = "",
) -> None:
    """Write a challenge as a static site, with all that a visitor may see and nothing else."""
    prepare()
    from leaderboard.services import audit
    from leaderboard.services.archive import writing

    found, is_zip = find_challenge(challenge), out.suffix.lower() == ".zip"
    with explaining_failure(out):
        if is_zip:
            with drafts.opened(out.parent) as draft, storage_needed():
                contents = writing.write_zip(found, draft, url)
                drafts.keep(draft, out)
        elif out.exists() and any(out.iterdir()):
            raise UserError(f"{out} is not empty. Name a new folder, so that no older page stays in it.")
        else:
            out = out.resolve()
            with (
                tempfile.TemporaryDirectory(prefix=drafts.PREFIX, dir=out.parent) as beside,
                storage_needed(),
            ):
                contents = writing.write_folder(found, Path(beside, "site"), url)
                Path(beside, "site").replace(out)
    audit.record(found, None, "Made an archive")
    print(f"Wrote {out}. {contents}")
    print("Unpack it and open index.html." if is_zip else f"Open {out / 'index.html'}")


@commands.command(rich_help_panel=PANEL)
def team(challenge: str, name: str) -> None:
    """Add an approved team, and print its API token as the last line."""
    prepare()
    from django.conf import settings
    from django.urls import reverse

    from leaderboard.services import audit
    from leaderboard.services.teams import membership

    check_typed(name)
    found = find_challenge(challenge)
    made = membership.add(found, name)
    audit.record(found, None, f"Added the team “{made}”")
    invitation = reverse("join", args=[found.slug, made.invitation])
    print(f"Added “{made}”. Its members join at {settings.PUBLIC_URL}{invitation}\nIts API token:")
    print(membership.issue_token(made, "Made on the server"))
