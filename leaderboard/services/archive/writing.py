"""Writing an archive, on the command line or as a job."""

import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from leaderboard.models import Challenge, Entry, User
from leaderboard.services import audit
from leaderboard.services.archive import citation
from leaderboard.services.archive.addresses import Address, name_download
from leaderboard.services.archive.crawl import Crawl
from leaderboard.services.archive.pages import ArchivedPage, Target, as_classic_script
from leaderboard.services.errors import UserError
from leaderboard.services.jobs import outputs, queue
from leaderboard.services.jobs.claims import Claim
from leaderboard.services.jobs.handlers import handles
from leaderboard.services.jobs.kinds import ArchiveChallenge

Save = Callable[[str, bytes], None]
Progress = Callable[[float], None]


@dataclass(frozen=True)
class Contents:
    pages: int
    downloads: int
    left_out: int
    unscored: int

    def __str__(self) -> str:
        sentences = [f"It has {self.pages:,} pages and {self.downloads:,} files to download."]
        if self.left_out:
            sentences.append(f"It leaves out {self.left_out:,} further views, which are past its bounds.")
        if self.unscored:
            sentences.append(f"Entries that still wait for their scores are missing ({self.unscored:,}).")
        return " ".join(sentences)


def check_url(url: str) -> None:
    try:
        if url:
            URLValidator(["https", "http"])(url)
    except ValidationError as error:
        raise UserError("Write the archive's address in full, like https://example.org/our-task/.") from error


@transaction.atomic
def start(challenge: Challenge, url: str, by: User | None) -> None:
    check_url(url)
    queue.enqueue(ArchiveChallenge(challenge.pk, url), challenge.pk, challenge)
    audit.record(challenge, by, "Asked for an archive")


@handles(ArchiveChallenge)
def run(claim: Claim, spec: ArchiveChallenge) -> None:
    challenge = Challenge.objects.get(pk=spec.challenge_id)
    outputs.keep_latest(
        claim,
        f"{challenge.slug}-archive.zip",
        lambda stream: {"message": str(write_zip(challenge, stream, spec.url, claim.progress))},
    )


def write_zip(
    challenge: Challenge, stream: IO[bytes], url: str, progress: Progress | None = None
) -> Contents:
    with zipfile.ZipFile(stream, "w") as archive:

        def save(name: str, data: bytes) -> None:
            info = zipfile.ZipInfo(name, timezone.now().timetuple()[:6])
            info.external_attr = 0o100644 << 16  # A web server must be able to read what is unpacked.
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)

        return _write(challenge, save, url, progress or (lambda _: None))


def write_folder(challenge: Challenge, folder: Path, url: str) -> Contents:
    def save(name: str, data: bytes) -> None:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.parent.chmod(0o755)
        path.write_bytes(data)
        path.chmod(0o644)

    return _write(challenge, save, url, lambda _: None)


def _write(challenge: Challenge, save: Save, url: str, progress: Progress) -> Contents:
    """Pages wait on the disk until it is known which of their links have a file."""
    check_url(url)
    unscored = Entry.objects.filter(team__challenge=challenge, status__in=Entry.WAITING).count()
    crawl = Crawl(challenge, progress)
    targets = {Address(reverse("home")): Target(crawl.home.name_page(crawl.home))}
    pages, downloads = [], set()
    with tempfile.TemporaryDirectory() as drafts:
        for address, answer in crawl:
            if answer.is_html:
                targets[address] = Target(address.name_page(crawl.home))
                Path(drafts, targets[address].path).write_bytes(answer.data)
                pages.append(address)
            elif address.path.startswith((settings.STATIC_URL, "/assets/")):
                is_module = address.path.startswith(settings.STATIC_URL) and address.path.endswith(".js")
                path = address.name_asset()
                if path not in (each.path for each in targets.values()):
                    save(path, as_classic_script(answer.data) if is_module else answer.data)
                targets[address] = Target(path)
            else:
                name = answer.filename or Path(address.path).name
                targets[address] = Target(path := name_download(name, answer.data), name)
                if path not in downloads:
                    save(path, answer.data)
                    downloads.add(path)
        bibtex = citation.format_bibtex(challenge, url)
        save("citation.bib", bibtex.encode())
        footer = render_to_string("archive/footer.html", {"bibtex": bibtex, "made": timezone.now()})
        for address in pages:
            name = targets[address].path
            save(name, ArchivedPage(address, Path(drafts, name).read_bytes()).render(targets, footer))
            progress(1)
    return Contents(len(pages), len(downloads), len(crawl.left_out), unscored)
