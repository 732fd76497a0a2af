"""Pages take as many queries for many boards or groups as for few."""

from django.core.cache import caches
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from leaderboard.services import boards
from tests.support import factories, grouped


def count_queries(client, challenge, address):
    """For the first view after every board has changed."""
    client.get(address)
    for board in boards.for_challenge(challenge):
        boards.invalidate(board)
    caches["pages"].clear()
    with CaptureQueriesContext(connection) as queries:
        assert client.get(address).status_code == 200
    return len(queries)


def count_pages(slug, tracks, languages, phase):
    names = [f"t{number}" for number in range(tracks)]
    challenge = grouped.challenge(
        phase, names, languages, slug=slug, overall=[{"slug": "all", "tracks": names}]
    )
    player = factories.player(challenge)
    for name in names:
        player.submit(grouped.every(0.2, languages), name)
    organizer = factories.logged_in(factories.organizer(challenge, f"{slug}@example.org"))
    public = ["", "t0/", "t0/?group=l0", "-/overall/all/"]
    views = [(c, f"/challenges/{slug}/{page}") for c in (Client(), player.web, organizer) for page in public]
    views += [(organizer, f"/panel/{slug}/{page}") for page in ("", "setup/", "results/", "entries/")]
    return [(page.replace(slug, ""), count_queries(client, challenge, page)) for client, page in views]


def test_the_board_the_challenge_page_and_the_panel_take_a_fixed_number_of_queries():
    phase = {"final_entries": 1, "private_share": 0.5}
    few, many = count_pages("few", 2, ["l0", "l1"], phase), count_pages("many", 4, ["l0", "l1", "l2"], phase)
    assert [(page, other) for page, other in zip(few, many, strict=True) if page != other] == []
