"""The address rule, as a function. Nothing here opens a connection or looks a name up."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import pytest
from hypothesis import given, strategies
from hypothesis import settings as examples

from leaderboard.services.errors import UserError
from leaderboard.services.live import url_guard

PUBLIC = "93.184.215.14"
REFUSED = """
    0.0.0.0 0.1.2.3 10.1.2.3 100.64.0.1 127.0.0.1 127.8.8.8 169.254.7.7 172.16.0.1 192.168.1.1 192.0.0.200
    192.0.2.1 198.18.0.1 224.0.0.1 233.1.1.1 240.0.0.1 255.255.255.255
    :: ::1 fe80::1 fe80::1%eth0 fc00::1 fd12::1 fec0::1 ff02::1 ff0e::1 2001:db8::1 ::10.0.0.1
    ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::ffff:100.64.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1::1 2001::1
""".split()  # noqa: SIM905


@pytest.fixture(autouse=True)
def _nothing_is_listed(_loopback_is_listed, settings):
    settings.LIVE_NETWORKS = []


@pytest.mark.parametrize("address", REFUSED)
def test_an_address_that_is_not_public_is_refused_also_beside_a_public_one(address, monkeypatch):
    for found in ([address], [PUBLIC, address]):
        monkeypatch.setattr(url_guard, "look_up", lambda host, found=found: found)
        with pytest.raises(UserError, match="not a public address"):
            url_guard.resolve("team.example.org")


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800:21f::1", f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}"])
def test_a_public_address_is_the_one_to_connect_to(address, monkeypatch):
    monkeypatch.setattr(url_guard, "look_up", lambda host: [address, address])
    assert url_guard.resolve("team.example.org") == [address]


def test_an_ipv4_address_is_judged_alike_in_its_mapped_form():
    @examples(derandomize=True, deadline=None)
    @given(strategies.ip_addresses(v=4))
    def check(address: IPv4Address):
        assert url_guard.is_allowed(IPv6Address(f"::ffff:{address}")) == url_guard.is_allowed(address)

    check()


def test_the_operators_list_admits_its_ranges_and_no_others(settings):
    settings.LIVE_NETWORKS = [ip_network("10.2.0.0/16"), ip_network("fd00:2::/32")]
    verdicts = {"10.2.3.4": True, "::ffff:10.2.3.4": True, "fd00:2::9": True, "10.3.0.1": False, "::1": False}
    assert {address: url_guard.is_allowed(ip_address(address)) for address in verdicts} == verdicts


def test_an_unknown_name_cannot_be_told_from_a_private_one(monkeypatch):
    def unknown(host):
        raise socket.gaierror

    messages = set()
    for resolver in (unknown, lambda host: ["10.0.0.1"]):
        monkeypatch.setattr(url_guard, "look_up", resolver)
        with pytest.raises(UserError) as refusal:
            url_guard.resolve("db.example.org")
        messages.add(str(refusal.value))
    assert len(messages) == 1


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" HTTPS://Team.Example.org:443 ", "https://team.example.org/"),
        ("ws://[2606:2800:21f::1]:8080/DSTC4?key=a b#top", "ws://[2606:2800:21f::1]:8080/DSTC4?key=a%20b"),
        ("http://bücher.example/é", "http://xn--bcher-kva.example/%C3%A9"),
    ],
)
def test_an_address_is_read_as_people_type_it(typed, url):
    assert url_guard.Endpoint.parse(typed).url == url
    assert url_guard.Endpoint.parse(url).url == url


@pytest.mark.parametrize(
    "typed",
    [
        "team.example.org:8080",
        "ftp://team.example.org/",
        "http://",
        "http://[::1/",
        "http://a..b/",
        "http://a b/",
        "http://team.example.org:99999/",
        "http://team.example.org/a\r\nX: y",
        "http://user:secret@team.example.org/",
        "http://team.example.org/" + "a" * 500,
    ],
)
def test_what_is_not_a_servers_address_is_refused(typed):
    with pytest.raises(UserError, match="address"):
        url_guard.Endpoint.parse(typed)
