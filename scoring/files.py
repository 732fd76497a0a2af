"""A named run of bytes: the form in which gold, ontologies and entries reach the library."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path

from scoring.problems import InputError, Problem

MAX_BYTES = 128 * 2**20
"""The limit on a file's size, and on what it unpacks to."""


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        cause = f"holds more than {MAX_BYTES // 2**20} MB, the limit for a file, packed or unpacked"
        raise InputError(Problem(name, cause, "Leave out whatever is not needed for scoring."))


@dataclass(frozen=True)
class File:
    name: str
    data: bytes = field(repr=False)

    @classmethod
    def read(cls, path: str | PathLike[str]) -> "File":
        """Read a file, or a folder as a zip of its files."""
        path = Path(path)
        try:
            paths = [p for p in path.rglob("*") if p.is_file()] if path.is_dir() else [path]
            check_size(path.name, sum(p.stat().st_size for p in paths))
            if path.is_dir():
                members = {p.relative_to(path).as_posix(): p.read_bytes() for p in paths}
                return cls.zipped(f"{path.resolve().name}.zip", members)
            return cls(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(
                Problem(str(path), f"cannot be read: {error.strerror}", "Check the path.")
            ) from error

    @classmethod
    def zipped(cls, name: str, members: Mapping[str, bytes]) -> "File":
        """A zip whose bytes depend on the members alone."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for member in sorted(members):
                archive.writestr(zipfile.ZipInfo(member), members[member], zipfile.ZIP_DEFLATED, 1)
        return cls(name, buffer.getvalue())

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


Source = str | PathLike[str] | File
"""A path to a file or folder, or its bytes."""


def as_file(source: Source) -> File:
    return source if isinstance(source, File) else File.read(source)
