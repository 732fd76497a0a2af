"""A folder and a bucket behave alike, and neither shows a file to anyone else."""

import httpx
import pytest
from django.core.files.base import ContentFile

from leaderboard.server.storage import DurableStorage, StorageFailure
from tests.support.servers import S3, needs_s3


@pytest.fixture(scope="module")
def server():
    with S3() as made:
        yield made


@pytest.fixture
def open_bucket(server, monkeypatch):
    from leaderboard.server.s3 import PrivateBucket

    for name, value in server.settings.items():
        monkeypatch.setenv(name, value)
    return lambda name="gold": PrivateBucket(bucket_name=name, endpoint_url=server.url)


@pytest.fixture(params=["folder", pytest.param("bucket", marks=needs_s3)])
def storage(request, tmp_path):
    return DurableStorage(tmp_path) if request.param == "folder" else request.getfixturevalue("open_bucket")()


def test_a_file_is_stored_replaced_listed_and_deleted(storage):
    for data in (b"first", bytes(range(256)) * 2**15):
        assert storage.save("ab/file", ContentFile(data)) == "ab/file"
        with storage.open("ab/file") as stream:
            assert stream.read() == data
    assert (storage.listdir(""), storage.listdir("ab/")) == ((["ab"], []), ([], ["file"]))
    storage.delete("ab/file")
    assert not storage.exists("ab/file")
    with pytest.raises(FileNotFoundError):
        storage.open("ab/file")


@needs_s3
def test_nothing_in_the_bucket_is_public(server, open_bucket):
    bucket = open_bucket()
    bucket.save("secret", ContentFile(b"gold"))
    assert bucket.exists("secret")
    assert httpx.get(f"{server.url}/gold/secret", trust_env=False).status_code == 403
    with pytest.raises(NotImplementedError):
        bucket.url("secret")


@needs_s3
def test_a_refused_write_is_the_same_failure_on_both(open_bucket, tmp_path):
    (tmp_path / "ab").touch()
    for storage in (DurableStorage(tmp_path), open_bucket("absent")):
        with pytest.raises(StorageFailure):
            storage.save("ab/file", ContentFile(b"data"))
