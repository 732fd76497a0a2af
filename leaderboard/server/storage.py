"""A file storage that has reached the disk by the time it returns."""

import os
import tempfile
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class StorageFailure(OSError):
    """The disk or the bucket did not do as it was asked."""


class DurableStorage(FileSystemStorage):
    """Files are named after their content, so replacing one is harmless and a name is never half written."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        try:
            self._write(Path(self.path(name)), content)
        except OSError as error:
            raise StorageFailure(error.errno, error.strerror) from error
        return name

    def _write(self, target: Path, content: File) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        with (
            tempfile.TemporaryDirectory(dir=target.parent) as scratch,
            open(f"{scratch}/draft", "wb") as draft,
        ):
            draft.writelines(content.chunks())
            draft.flush()
            os.fsync(draft)
            os.replace(draft.name, target)
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
