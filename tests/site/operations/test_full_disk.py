"""Wherever an upload or a download meets a full disk, the answer is a 503 that says so."""

import asyncio
import os
import tempfile
from pathlib import Path

import httpx
import pytest
from django.core.files import uploadedfile

from leaderboard.models import Entry
from leaderboard.server import asgi, storage
from tests.support import factories

pytestmark = pytest.mark.skipif(not Path("/dev/full").exists(), reason="only Linux has /dev/full")


def full_file(*_, **__):
    return open("/dev/full", "w+b")


def through_server(method, path, **options):
    async def ask():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(asgi.application)) as client:
            return await client.request(method, f"http://localhost{path}", **options)

    return asyncio.run(ask())


def test_the_server_has_no_room_for_an_upload(monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", full_file)
    monkeypatch.setattr(asgi, "DISCARD_SECONDS", 0.1)
    for path in ("/api/v1/challenges/c/tracks/main/entries", "/challenges/c/main/upload/"):
        response = through_server("POST", path, files={"file": bytes(2**20)})
        assert (response.status_code, "disk is full" in response.text) == (503, True)


def test_the_server_has_no_room_for_an_answer(monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", full_file)
    response = through_server("GET", "/assets/plotly-1.js", headers={"Accept-Encoding": "identity"})
    assert (response.status_code, "disk may be full" in response.text) == (503, True)


def test_django_has_no_room_for_an_upload(monkeypatch):
    player = factories.player(factories.challenge())
    monkeypatch.setattr(uploadedfile.tempfile, "NamedTemporaryFile", full_file)
    response = player.post(bytes(2**22))
    assert (response.status_code, "disk is full" in response.text) == (503, True)


@pytest.mark.parametrize(("path", "text"), [("entries", "could not store"), ("checks", "disk is full")])
def test_the_storage_has_no_room_for_an_upload(monkeypatch, path, text):
    player = factories.player(factories.challenge())
    monkeypatch.setattr(os, "fsync", lambda _: Path("/dev/full").write_text("x"))
    response = player.post(path=path)
    assert (response.status_code, text in response.text) == (503, True)
    assert not Entry.objects.exists()
    assert not [name for name in storage.list_names() if name.endswith("draft")]
