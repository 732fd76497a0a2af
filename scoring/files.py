"""A named run of bytes: the form in which gold, ontologies and entries reach the library."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from scoring.problems import InputError, Problem

MAX_BYTES = 128 * 2**20


@dataclass(frozen=True)
class File:
    name: str
    data: bytes = field(repr=False)

    @classmethod
    def read(cls, path: str | Path) -> "File":
        """Read a file, or a folder as a zip of its files."""
        path = Path(path)
        try:
            if path.is_dir():
                members = {
                    p.relative_to(path).as_posix(): p.read_bytes() for p in path.rglob("*") if p.is_file()
                }
                return cls.zipped(f"{path.name}.zip", members)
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
