"""Files that are named after their content: verified when opened, and on the disk once they are saved."""

import errno
import hashlib
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

IN_MEMORY_BYTES = 2**22


class StorageFailure(OSError):
    """The disk or the bucket did not do as it was asked."""


class DamagedFile(StorageFailure):
    """The storage gave other bytes than those that were stored under this name."""


def is_disk_full(error: BaseException | None) -> bool:
    """Whether that is the cause of this error, from the system or from SQLite."""
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorname", None) == "SQLITE_FULL"
        or is_disk_full(error.__cause__)
    )


def verify(name: str, opened: File) -> File:
    """If the name ends in a hash, read the whole file first, so that no wrong byte is ever handed on."""
    expected = re.search(r"[0-9a-f]{64}$", name)
    if not expected:
        return opened
    start = opened.read(IN_MEMORY_BYTES)
    digest = hashlib.sha256(start)
    while chunk := opened.read(IN_MEMORY_BYTES):
        digest.update(chunk)
    if digest.hexdigest() != expected[0]:
        opened.close()
        raise DamagedFile(f"The stored file {name} is damaged: its content does not match its hash.")
    if len(start) < IN_MEMORY_BYTES:  # Most files need not be read twice.
        opened.close()
        return ContentFile(start, name)
    opened.seek(0)
    return opened


def list_names(prefix: str = "") -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, names = default_storage.listdir(prefix)
        yield from (prefix + name for name in names)
        for name in folders:
            yield from list_names(f"{prefix}{name}/")


class DurableStorage(FileSystemStorage):
    """Files are named after their content, so replacing one is harmless and a name is never half written."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def close(self) -> None:
        """A folder has no connections."""

    def open(self, name: str, mode: str = "rb") -> File:
        return verify(name, super().open(name, mode))

    def _save(self, name: str, content: File) -> str:
        """Django documents this as the method for a storage to write."""
        try:
            self._write(Path(self.path(name)), content)
        except OSError as error:
            raise StorageFailure(error.errno, error.strerror) from error
        return name

    def _write(self, target: Path, content: File) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=target.parent, suffix=".draft", delete=False) as draft:
            try:
                draft.writelines(content.chunks())
                draft.flush()
                os.fsync(draft)
                os.replace(draft.name, target)
            except OSError:
                os.unlink(draft.name)
                raise
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
