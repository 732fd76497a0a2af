"""Private storage in an S3 bucket, which fails in the same ways as a disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from typing import IO, Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from django.core.files.storage import Storage
from storages.backends.s3 import S3Storage

from leaderboard.server.storage import StorageFailure, verify


@contextmanager
def _as_a_disk() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        raise StorageFailure("The bucket refused a request, or cannot be reached.") from error


class PrivateBucket(Storage):
    """Its files have no address. Views hand them to those who may see them."""

    def __init__(self, **options: Any) -> None:
        self.options = options

    @cached_property
    def s3(self) -> S3Storage:
        config = Config(
            connect_timeout=3,
            read_timeout=20,
            retries={"total_max_attempts": 2},
            # Several S3 services reject boto3's own checksums, and each file is verified when it is read.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        transfers = TransferConfig(use_threads=False)
        return S3Storage(
            client_config=config, transfer_config=transfers, max_memory_size=2**24, **self.options
        )

    def close(self) -> None:
        """The next request starts a new session, with connections of its own."""
        if s3 := vars(self).pop("s3", None):
            s3.bucket.meta.client.close()

    @_as_a_disk()
    def open(self, name: str, mode: str = "rb") -> File:
        opened = self.s3.open(name, mode)
        opened.seek(0)  # Fetches it, so that a failure shows here and not at the first read.
        return verify(name, opened)

    @_as_a_disk()
    def save(self, name: str | None, content: IO[Any], max_length: int | None = None) -> str:
        return self.s3.save(name, content)

    @_as_a_disk()
    def exists(self, name: str) -> bool:
        return self.s3.exists(name)

    @_as_a_disk()
    def delete(self, name: str) -> None:
        self.s3.delete(name)

    @_as_a_disk()
    def listdir(self, path: str) -> tuple[list[str], list[str]]:
        return self.s3.listdir(path)

    @_as_a_disk()
    def get_modified_time(self, name: str) -> datetime:
        return self.s3.get_modified_time(name)
