"""Commands that copy a whole site out, and back in."""

import zipfile
import zlib
from pathlib import Path
from typing import Annotated

import typer

from leaderboard.cli import drafts
from leaderboard.cli.manage import PANEL
from leaderboard.cli.output import explaining_failure
from leaderboard.cli.site import configure, database_needed, prepare, storage_needed
from leaderboard.services.errors import UserError

commands = typer.Typer()


@commands.command(rich_help_panel=PANEL)
def backup(out: Annotated[Path, typer.Argument(help="The zip to write.")]) -> None:
    """Write the whole site to one zip. The site may go on running."""
    prepare()
    from leaderboard.models import Challenge, User
    from leaderboard.server import data_dir
    from leaderboard.services.operations import backups

    # A scheduled job that lacks the site's settings must not replace a good backup with an empty one.
    if not (User.objects.exists() or Challenge.objects.exists()):
        raise UserError(
            f"The site in {data_dir.data_folder()} is empty. Is GOLDBOARD_DATA set as for the site?"
        )
    with explaining_failure(out), database_needed(), drafts.opened(out.parent) as draft, storage_needed():
        # A file may be deleted with its row while the backup runs. A second try does not need it.
        if missing := backups.write(draft):
            draft.seek(0)
            draft.truncate()
            missing = backups.write(draft)
        out = out.with_stem(f"{out.stem}-incomplete") if missing else out
        drafts.keep(draft, out)
    if missing:
        raise UserError(
            f"The storage lacks {len(missing)} of the site's files or has them damaged. The rest is in {out}."
        )
    print(f"Wrote {out}. It holds the hidden gold and all accounts, so keep it private.")


@commands.command(rich_help_panel=PANEL)
def restore(backup: Annotated[Path, typer.Argument(help="A zip that `goldboard backup` wrote.")]) -> None:
    """Load a backup into an empty data folder or database. It never overwrites a site."""
    configure()
    from leaderboard.services.operations import backups

    try:
        with database_needed(), zipfile.ZipFile(backup) as archive:
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(f"{damaged} fails its checksum.")
            backups.restore(archive)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise UserError(f"{backup} is damaged, or is no zip: {error}") from error
    except OSError as error:
        raise UserError(f"Cannot restore {backup}: {error.strerror or error}") from error
    print("Restored the site. Jobs that were waiting or running will run once it starts.")
