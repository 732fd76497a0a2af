import pytest

from leaderboard.models import Challenge
from tests.support.panel_forms import Desk


@pytest.fixture
def draft():
    return Desk(Challenge.objects.create(slug="c", title="A task"))
