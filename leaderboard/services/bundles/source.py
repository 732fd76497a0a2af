"""The files of a bundle, from a folder or a zip. Nothing outside it can be named."""

import os
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO

from django.conf import settings

from leaderboard.services.errors import TooLarge, UserError
from scoring.files import File, check_size
from scoring.findings import quote, suggestion
from scoring.formats.archives import DAMAGE
from scoring.formats.text import composed, decode, split_lines

MANIFEST = "challenge.toml"
CODABENCH_MANIFEST = "competition.yaml"

Members = Mapping[PurePosixPath, tuple[int, Callable[[], bytes]]]


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/"))


def _loosely(path: PurePosixPath) -> PurePosixPath:
    """As Windows and macOS compare names: without regard to letter case, or to how an accent is stored."""
    return PurePosixPath(composed(str(path)).casefold())


class Source:
    def __init__(self, members: Members) -> None:
        """Each member has its size, and a function that reads it."""
        own = [path for path in members if "__MACOSX" not in path.parts]
        found = [path for path in own if path.name.lower() == MANIFEST]
        found = found or [path for path in own if path.name.lower() == CODABENCH_MANIFEST]
        if not found:
            raise UserError(f"The bundle has no {MANIFEST}, nor Codabench's {CODABENCH_MANIFEST}.")
        first, *others = sorted(found, key=lambda path: (len(path.parts), path))
        if others and len(others[0].parts) == len(first.parts):
            raise UserError(
                f"This holds several bundles, such as {first} and {others[0]}. Import one at a time."
            )
        self.manifest_path = first
        self._members = {
            path.relative_to(first.parent): each
            for path, each in members.items()
            if first.parent in path.parents
        }

    def manifest(self) -> str:
        return "\n".join(split_lines(decode(self.read(self.manifest_path.name))))

    @cached_property
    def paths(self) -> set[PurePosixPath]:
        """Of every file and folder."""
        return {each for path in self._members for each in (path, *path.parents) if each.parts}

    def find(self, name: str) -> PurePosixPath:
        path = _path(name)
        if path in self.paths:
            return path
        wanted = _loosely(path)
        alike = [each for each in self.paths if _loosely(each) == wanted]
        if len(alike) == 1:
            return alike[0]
        nearest = suggestion(name, map(str, self.paths))
        raise UserError(
            f"{self.manifest_path.name} names a file that is not inside the bundle: {quote(name)}{nearest}. "
            "Write paths with forward slashes. Some zip programs garble names that are not plain ASCII."
        )

    def read(self, name: str) -> File:
        """A file, or a folder as a zip of its files."""
        path = self.find(name)
        if path in self._members:
            check_size(name, self._members[path][0])
            return File(path.name, self._members[path][1]())
        inside = {inner: each for inner, each in self._members.items() if path in inner.parents}
        check_size(name, sum(size for size, _ in inside.values()))
        files = {str(inner.relative_to(path)): read() for inner, (_, read) in inside.items()}
        return File.zipped(f"{path.name}.zip", files)


@contextmanager
def opened(bundle: Path | IO[bytes]) -> Iterator[Source]:
    if isinstance(bundle, Path) and (
        bundle.is_dir() or bundle.name.lower() in (MANIFEST, CODABENCH_MANIFEST)
    ):
        yield _folder((bundle if bundle.is_dir() else bundle.parent).resolve())
        return
    with _damage_refused():
        archive = zipfile.ZipFile(bundle)
    with archive:
        members = [info for info in archive.infolist() if not info.is_dir()]
        limit = 4 * settings.MAX_BUNDLE_BYTES
        # Whoever runs the server may import any export, however large its challenge has grown.
        if not isinstance(bundle, Path) and sum(info.file_size for info in members) > limit:
            raise TooLarge(
                f"The bundle unpacks to more than the limit of {limit // 2**20:,} MB. "
                "Import it on the server, with `goldboard import`."
            )
        yield Source(
            {_path(info.filename): (info.file_size, partial(_unzip, archive, info)) for info in members}
        )


def in_memory(files: Mapping[str, bytes]) -> Source:
    return Source({PurePosixPath(path): (len(data), partial(bytes, data)) for path, data in files.items()})


def _folder(root: Path) -> Source:
    files = [path for path in root.rglob("*") if path.is_file() and path.resolve().is_relative_to(root)]
    names = [os.fsencode(path.relative_to(root)).decode(errors="replace") for path in files]
    return Source(
        {
            PurePosixPath(name): (path.stat().st_size, partial(_read, path))
            for name, path in zip(names, files, strict=True)
        }
    )


def _read(path: Path) -> bytes:
    return File.read(path).data


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    # zipfile puts no bound on what one read of the other methods unpacks.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UserError("The bundle uses an unusual compression method. Pack it as a plain zip.")
    with _damage_refused(), archive.open(info) as stream:
        return stream.read(info.file_size + 1)


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise UserError(
            "The bundle is neither a folder nor a readable zip. Check the path, or pack it again."
        ) from error
