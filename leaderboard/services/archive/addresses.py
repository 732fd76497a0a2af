"""Addresses on the site, and the names that their files get in an archive."""

import hashlib
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

from django.conf import settings
from django.utils.text import slugify

# A web host would run, or show as its own page, a user's file that ends in .php, .html or .svg.
HARMLESS_SUFFIXES = {
    *(".csv", ".tsv", ".txt", ".json", ".jsonl", ".tex", ".ics", ".conll", ".conllu"),
    *(".zip", ".gz", ".tgz", ".tar", ".xlsx", ".parquet", ".npy", ".npz"),
}


@dataclass(frozen=True)
class Address:
    path: str
    query: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        return f"{self.path}?{urlencode(self.query)}" if self.query else self.path

    def follow(self, link: str) -> "Address | None":
        """Where a link on this page leads, in one spelling. None if that is another site."""
        try:
            parts = urlsplit(urljoin(settings.PUBLIC_URL + str(self), link))
        except ValueError:
            return None
        if parts.netloc != urlsplit(settings.PUBLIC_URL).netloc:
            return None
        return Address(parts.path, tuple(sorted(parse_qsl(parts.query), key=lambda pair: pair[0])))

    @property
    def phase(self) -> str:
        return dict(self.query).get("phase", "")

    @property
    def choices(self) -> frozenset[str]:
        """The names of the parameters that make this a variant of a page, such as its sort order."""
        return frozenset(name for name, _ in self.query) - {"phase", "page"}

    @property
    def has_suffix(self) -> bool:
        return bool(PurePosixPath(self.path).suffix)

    def name_page(self, home: "Address") -> str:
        """The same in every archive of the challenge, so that links to a page outlive a new archive."""
        if self == home:
            return "index.html"
        words = f"{self.path.removeprefix(home.path).replace('/', ' ')} {self.phase}"
        return f"{slugify(words)[:80]}-{_digest(str(self).encode())}.html"

    def name_asset(self) -> str:
        return f"assets/{self.path.removeprefix(settings.STATIC_URL).removeprefix('/assets/')}"


def name_download(name: str, data: bytes) -> str:
    """By its content, since many addresses may give one file."""
    path = PurePosixPath(name.lower())
    suffix = path.suffix if path.suffix in HARMLESS_SUFFIXES else ".bin"
    return f"files/{slugify(path.stem)[:80] or 'file'}-{_digest(data)}{suffix}"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
