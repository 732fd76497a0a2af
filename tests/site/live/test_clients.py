"""Connections, made only to this test's own servers on the loopback interface."""

import json
import ssl
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from leaderboard.services.errors import UserError
from leaderboard.services.live import clients, url_guard
from tests.support import trackers

REQUEST = {"task": "dst-segments", "session": "1", "inputs": {"transcript": "hello"}, "history": []}
ANSWER = trackers.from_history(REQUEST)


def ask(url):
    client = clients.HttpClient(url) if url.startswith("http") else clients.WebSocketClient(url, json.dumps)
    with closing(client):
        client.connect()
        return json.loads(client.ask(REQUEST))


@pytest.fixture
def lookups(monkeypatch):
    """Every name resolves to the loopback address. Gives the names that were looked up."""
    names = []
    monkeypatch.setattr(url_guard, "look_up", lambda host: names.append(host) or ["127.0.0.1"])
    return names


@pytest.fixture
def certified(tmp_path, monkeypatch):
    """A server's TLS context for team.test, which the clients trust."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "team.test")])
    dates = datetime(2020, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
    draft = draft.add_extension(x509.SubjectAlternativeName([x509.DNSName("team.test")]), False)
    pem, path = serialization.Encoding.PEM, tmp_path / "team.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(draft.sign(key, hashes.SHA256()).public_bytes(pem) + secret)
    monkeypatch.setattr(clients, "tls", lambda: ssl.create_default_context(cafile=path))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


@pytest.mark.parametrize("mode", trackers.SERVERS)
def test_tls_checks_the_name_though_the_connection_goes_to_the_address(mode, certified, lookups):
    with trackers.SERVERS[mode](tls=certified) as url:
        assert ask(url.replace("127.0.0.1", "team.test")) == ANSWER
        with pytest.raises(clients.Fault, match="certificate"):
            ask(url.replace("127.0.0.1", "other.test"))
    assert lookups == ["team.test", "other.test"]


@pytest.mark.parametrize("mode", trackers.SERVERS)
def test_the_rule_is_applied_at_each_connection(mode, settings):
    seen = []
    with trackers.SERVERS[mode](seen.append) as url:
        assert ask(url) == ANSWER
        settings.LIVE_NETWORKS = []
        with pytest.raises(UserError):
            ask(url)
    assert len(seen) == 1


@pytest.mark.parametrize("mode", trackers.SERVERS)
def test_proxies_in_the_environment_are_not_used(mode, monkeypatch):
    proxied = []
    with trackers.raw_http(proxied.append) as port, trackers.SERVERS[mode]() as url:
        for name in ("http_proxy", "https_proxy", "ws_proxy", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{port}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert ask(url) == ANSWER
    assert proxied == []


@pytest.mark.parametrize("mode", trackers.SERVERS)
def test_a_redirect_is_not_followed(mode):
    seen = []
    with (
        trackers.SERVERS[mode](seen.append) as url,
        trackers.raw_http(lambda handler: handler.reply(b"", 307, Location=url)) as port,
        pytest.raises(clients.Fault, match="edirects are not followed"),
    ):
        ask(f"{url.partition(':')[0]}://127.0.0.1:{port}/")
    assert seen == []


@pytest.mark.parametrize(
    ("scheme", "opening"),
    [
        ("http", b"HTTP/1.1 200 OK\r\nX-Slow: "),
        ("http", b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n"),
        ("http", b"HTTP/1.0 200 OK\r\n\r\n{}"),
        ("ws", b"HTTP/1.1 101 Switching Protocols\r\nX-Slow: "),
    ],
)
def test_a_reply_that_drips_is_cut_off(scheme, opening, settings):
    def drip(handler):
        handler.wfile.write(opening)
        for _ in range(2000):
            handler.wfile.write(b" ")
            time.sleep(0.02)

    settings.LIVE_SECONDS = 0.2
    with trackers.raw_http(drip) as port, pytest.raises(clients.Fault, match="no complete reply within"):
        ask(f"{scheme}://127.0.0.1:{port}/")


@pytest.mark.parametrize("mode", trackers.SERVERS)
def test_an_oversized_reply_is_refused(mode):
    with (
        trackers.SERVERS[mode](lambda request: b" " * 70_000) as url,
        pytest.raises(clients.Fault, match="64 KB"),
    ):
        ask(url)


def test_a_reply_may_come_in_chunks():
    def chunked(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        handler.wfile.write(b"2\r\n[1\r\n1\r\n]\r\n0\r\n\r\n")

    with trackers.raw_http(chunked) as port:
        assert ask(f"http://127.0.0.1:{port}/") == [1]


def test_a_body_shorter_than_announced_is_no_answer():
    def cut_short(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 50\r\n\r\n{}")
        raise trackers.Drop

    with trackers.raw_http(cut_short) as port, pytest.raises(clients.Fault, match="connection was lost"):
        ask(f"http://127.0.0.1:{port}/")
