"""A bundle of today's format has the panel's safe defaults, and an older one keeps its own."""

import io

import pytest

from leaderboard.services.bundles import export, load, source
from tests.support import factories

ENTRY = {"team": "Alpha", "track": "main", "phase": "test", "file": "gold.txt"}


def settings(challenge):
    return challenge.registration, factories.board(challenge).test_set.private_share


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"format": 2}, ("approval", 0.5)),
        ({"format": 2, "entries": [ENTRY | {"baseline": True}]}, ("approval", 0.5)),
        ({"format": 2, "registration": "open", "phase": {"private_share": 0}}, ("open", 0)),
        ({"format": 2, "phase": {"scores": "hidden"}}, ("approval", 0)),
        ({"format": 2, "phase": {"kind": "development"}}, ("approval", 0)),
        ({"format": 2, "phase": {"published": True}}, ("approval", 0)),
        ({"format": 2, "entries": [ENTRY]}, ("approval", 0)),
        ({"format": 1}, ("open", 0)),
        ({}, ("open", 0)),
    ],
)
def test_registration_and_the_private_part_also_after_an_export(keys, expected):
    challenge = factories.challenge(**keys)
    factories.work()
    export.write(challenge, archive := io.BytesIO())
    with source.opened(archive) as files:
        again = load.load(files, slug="again")
    assert settings(challenge) == settings(again) == expected
    assert again.phases.get().private_share == expected[1]
