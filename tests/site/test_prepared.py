import pytest

from leaderboard.models import Board, Phase
from leaderboard.services import boards
from leaderboard.services.prepared import Prepared
from tests.support import factories


def values(model):
    return {field.attname: getattr(model, field.attname) for field in model._meta.fields}


def test_a_prepared_query_gives_what_django_gives_now(django_assert_num_queries):
    find = Prepared(boards.with_related().filter(track__challenge__slug="other").filter(track__slug="other"))
    challenge = factories.challenge()
    before = find.get(challenge.slug, "main")
    Phase.objects.update(title="Renamed", closes=factories.PAST)

    expected = boards.with_related().get()
    with django_assert_num_queries(1):
        found = find.get(challenge.slug, "main")
        for part in ("phase", "track", "gold", "test_set", "challenge"):
            assert values(getattr(found, part)) == values(getattr(expected, part))
    assert before.phase.title != found.phase.title == "Renamed"
    assert find(challenge.slug, "main' OR ''='") == []
    with pytest.raises(Board.DoesNotExist):
        find.get("main", challenge.slug)
