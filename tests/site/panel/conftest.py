import pytest

from leaderboard.models import Challenge
from tests.organizing import Desk


@pytest.fixture
def draft():
    return Desk(Challenge.objects.create(slug="c", title="A task"))
