"""Rate limits, behind a proxy or not, and with or without the shared cache."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.test import Client

from leaderboard.models import User
from leaderboard.server import rate_limits
from leaderboard.server.cache import FallbackCache
from tests.support import factories
from tests.support.ports import free_port


@pytest.fixture(autouse=True)
def _one_minute(monkeypatch):
    monkeypatch.setattr(rate_limits, "_minute", lambda: 0)


@pytest.fixture
def no_cache(settings, monkeypatch):
    monkeypatch.setattr(FallbackCache, "rests_until", 0)
    nobody_there = f"redis://127.0.0.1:{free_port()}"
    redis = {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": nobody_there}
    settings.CACHES = settings.CACHES | {"shared": redis}


def guess(number, forwarded="", peer="127.0.0.1"):
    """Whether a wrong password was even looked at."""
    form = {"login": f"user{number}@example.org", "password": "wrong"}
    response = Client().post("/accounts/login/", form, REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)
    return response.status_code == 200 and b"Too many" not in response.content


def guesses(forwarded, **options):
    return [guess(number, forwarded.format(number), **options) for number in range(40)]


def test_behind_a_proxy_each_client_has_its_own_limit(settings):
    settings.PROXIES = 1
    assert not all(guesses("198.51.100.{}, 203.0.113.1"))
    assert guess(100, "203.0.113.2")


def test_without_a_proxy_a_forged_header_dodges_nothing():
    assert not all(guesses("198.51.100.{}"))


def test_a_client_that_goes_round_the_proxy_is_not_taken_for_it(settings):
    settings.PROXIES = 1
    assert not all(guesses("198.51.100.{}", peer="2a00:1::1"))


@pytest.mark.parametrize("forwarded", ["", "unknown", ",,", "1.2.3.4:99"])
def test_a_strange_header_is_ignored(settings, forwarded):
    settings.PROXIES = 2
    assert guess(0, forwarded)


def test_a_team_that_sends_too_fast_holds_up_no_other_and_can_still_read(settings):
    settings.POSTS_PER_MINUTE = 3
    challenge = factories.challenge()
    hasty, other = factories.player(challenge), factories.player(challenge, "Beta")
    responses = [hasty.post() for _ in range(4)]
    assert [response.status_code for response in responses] == [202, 202, 202, 429]
    assert responses[-1]["Retry-After"] == "60"
    assert other.post().status_code == 202
    assert hasty.api.get(f"/api/v1/entries/{responses[0].json()['id']}").status_code == 200


def test_made_up_tokens_share_the_limit_of_their_network(settings):
    settings.POSTS_PER_MINUTE = 1
    path = "/api/v1/challenges/c/tracks/main/entries"
    *admitted, last = [
        Client().post(path, REMOTE_ADDR=f"2001:db8::{n}", HTTP_AUTHORIZATION=f"Bearer {n}")
        for n in range(rate_limits.SENDERS_PER_ADDRESS + 1)
    ]
    assert all("valid token" in response.text for response in admitted)
    assert (last.status_code, last["Retry-After"], "too fast" in last.text) == (429, "60", True)


def test_requests_that_come_at_once_are_all_counted():
    with ThreadPoolExecutor(8) as threads:
        assert sorted(threads.map(rate_limits.count, ["one"] * 100)) == list(range(1, 101))


def test_a_classroom_signs_up_from_one_address():
    for number in range(35):
        Client().post("/accounts/signup/", {"email": f"s{number}@example.org", "password1": "a long phrase"})
    assert User.objects.count() == 35


@pytest.mark.usefixtures("no_cache")
def test_without_the_shared_cache_logins_work_and_are_still_limited(client):
    User.objects.create_user("member@example.org", "right")
    assert (
        client.post("/accounts/login/", {"login": "member@example.org", "password": "right"}).status_code
        == 302
    )
    assert FallbackCache.rests_until
    assert not all(guesses(""))
