"""Private storage in an S3 bucket, which fails in the same ways as a disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

from leaderboard.server.storage import StorageFailure


@contextmanager
def _as_a_disk() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        raise StorageFailure("The bucket refused a request, or cannot be reached.") from error


class PrivateBucket(S3Storage):
    def get_default_settings(self) -> dict[str, Any]:
        return super().get_default_settings() | {
            "client_config": Config(connect_timeout=3, read_timeout=20, retries={"total_max_attempts": 2}),
            "transfer_config": TransferConfig(use_threads=False),
            "max_memory_size": 2**24,
        }

    def url(self, name: str, *_: Any, **__: Any) -> str:
        raise NotImplementedError("Stored files have no address. Views hand them to those who may see them.")

    @_as_a_disk()
    def _open(self, name: str, mode: str = "rb") -> File:
        opened = super()._open(name, mode)
        opened.seek(0)  # Fetches it, so that a failure shows here and not at the first read.
        return opened

    _save = _as_a_disk()(S3Storage._save)
    exists = _as_a_disk()(S3Storage.exists)
    delete = _as_a_disk()(S3Storage.delete)
    listdir = _as_a_disk()(S3Storage.listdir)
    size = _as_a_disk()(S3Storage.size)
