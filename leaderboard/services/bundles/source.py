"""The files of a bundle, from a folder or a zip. Nothing outside it can be named."""

import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from django.conf import settings

from leaderboard.services.refusals import Refusal, TooLarge
from scoring.files import File, check_size
from scoring.formats.archives import DAMAGE
from scoring.formats.text import decode

MANIFEST = "challenge.toml"
MAX_MANIFEST_BYTES = 16 * 2**20

Members = Mapping[PurePosixPath, tuple[int, Callable[[], bytes]]]


class Source:
    def __init__(self, members: Members) -> None:
        """Each member has its size, and a function that reads it."""
        manifests = [path for path in members if path.name == MANIFEST and "__MACOSX" not in path.parts]
        if not manifests:
            raise Refusal(f"The bundle has no {MANIFEST}.")
        root = min(manifests, key=lambda path: len(path.parts)).parent
        self._members = {
            path.relative_to(root): each for path, each in members.items() if root in path.parents
        }

    def manifest(self) -> str:
        if self._members[PurePosixPath(MANIFEST)][0] > MAX_MANIFEST_BYTES:
            raise TooLarge(f"{MANIFEST} is over the limit of {MAX_MANIFEST_BYTES // 2**20} MB.")
        return decode(self.read(MANIFEST))

    def read(self, name: str) -> File:
        """A file, or a folder as a zip of its files."""
        path = PurePosixPath(name.replace("\\", "/"))
        if path in self._members:
            check_size(name, self._members[path][0])
            return File(path.name, self._members[path][1]())
        inside = {
            inner: each for inner, each in self._members.items() if path.parts and path in inner.parents
        }
        if not inside:
            raise Refusal(f"{MANIFEST} names “{name}”, which is not inside the bundle. Mind the letter case.")
        check_size(name, sum(size for size, _ in inside.values()))
        files = {str(inner.relative_to(path)): read() for inner, (_, read) in inside.items()}
        return File.zipped(f"{path.name}.zip", files)


@contextmanager
def opened(bundle: Path | IO[bytes]) -> Iterator[Source]:
    if isinstance(bundle, Path) and (bundle.is_dir() or bundle.name == MANIFEST):
        yield _folder((bundle if bundle.is_dir() else bundle.parent).resolve())
        return
    with _damage_refused():
        archive = zipfile.ZipFile(bundle)
    with archive:
        members = [info for info in archive.infolist() if not info.is_dir()]
        if sum(info.file_size for info in members) > (limit := 4 * settings.MAX_BUNDLE_BYTES):
            raise TooLarge(f"The bundle unpacks to more than the limit of {limit // 2**20:,} MB.")
        yield Source(
            {
                PurePosixPath(info.filename.replace("\\", "/")): (
                    info.file_size,
                    partial(_unzip, archive, info),
                )
                for info in members
            }
        )


def in_memory(files: Mapping[str, bytes]) -> Source:
    return Source({PurePosixPath(path): (len(data), partial(bytes, data)) for path, data in files.items()})


def _folder(root: Path) -> Source:
    files = [path for path in root.rglob("*") if path.is_file() and path.resolve().is_relative_to(root)]
    return Source(
        {PurePosixPath(path.relative_to(root)): (path.stat().st_size, path.read_bytes) for path in files}
    )


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    # zipfile puts no bound on what one read of the other methods unpacks.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refusal("The bundle uses an unusual compression method. Pack it as a plain zip.")
    with _damage_refused(), archive.open(info) as stream:
        return stream.read(info.file_size + 1)


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise Refusal(
            "The bundle is neither a folder nor a readable zip. Check the path, or pack it again."
        ) from error
