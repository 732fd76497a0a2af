from contextlib import nullcontext
from pathlib import PureWindowsPath

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import models

from leaderboard.server import storage_lock
from scoring.files import File


def plain_name(name: str) -> str:
    """A file's name without folders or control characters, safe in headers and archives."""
    return "".join(filter(str.isprintable, PureWindowsPath(name).name))[-200:].strip(". ") or "file"


class StoredFile(models.Model):
    """A file in private storage, under the hash of its content. No URL leads to that storage."""

    name = models.CharField(max_length=200)
    sha256 = models.CharField(max_length=64, db_index=True)
    size = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def write(cls, file: File) -> "StoredFile":
        """Store the bytes durably. The row is not saved, so that it can be committed with its owner."""
        stored = cls(name=plain_name(file.name), sha256=file.sha256, size=len(file.data))
        # Writing again repairs a damaged copy, and makes a left-over one too new for the clean-up.
        with storage_lock.shared() if default_storage.exists(stored.key) else nullcontext():
            default_storage.save(stored.key, ContentFile(file.data))
        return stored

    @classmethod
    def keep(cls, file: File) -> "StoredFile":
        stored = cls.write(file)
        stored.save()
        return stored

    @property
    def key(self) -> str:
        return f"{self.sha256[:2]}/{self.sha256}"

    def read(self) -> File:
        with default_storage.open(self.key) as stream:
            return File(self.name, stream.read())
