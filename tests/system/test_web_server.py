"""Clients that send too much, too slowly, or without saying how much."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPResponse

import httpx
import pytest

from tests.support import factories
from tests.support.sites import Site

PATH = "/api/v1/challenges/c/tracks/main/entries"
MB = 2**20
TOO_LARGE = "over the limit of 1 MB"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web")
    with Site(folder / "data", GOLDBOARD_MAX_ENTRY_MB="1", GOLDBOARD_WEB_PROCESSES="1") as made:
        [made.token] = made.load(factories.bundle_folder(folder / "bundle"), teams=[("c", "Alpha")])
        yield made.start()


def begun(site, text):
    connection = socket.create_connection(("127.0.0.1", site.port), timeout=20)
    connection.sendall(text.encode())
    return connection


def post(header, path=PATH):
    return f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{header}\r\n\r\n"


def assert_too_large(connection):
    response = HTTPResponse(connection)
    response.begin()
    assert response.status == 413
    assert TOO_LARGE in response.read().decode()


def chunked(site, data):
    form = httpx.Request("POST", site.url, files={"file": ("entry.txt", data)})
    headers = {"Content-Type": form.headers["Content-Type"], "Authorization": f"Bearer {site.token}"}
    response = site.http.post(PATH, content=iter(form.stream), headers=headers)
    assert response.request.headers["Transfer-Encoding"] == "chunked"
    return response


def test_an_oversized_upload_is_refused_before_it_is_sent(site):
    with begun(site, post(f"Content-Length: {2 * MB}")) as connection:
        assert_too_large(connection)


def test_a_client_that_reads_only_after_sending_everything_gets_the_refusal(site):
    with begun(site, post(f"Content-Length: {40 * MB}")) as connection:
        connection.sendall(bytes(40 * MB))
        assert_too_large(connection)


def test_an_upload_without_a_length_is_scored(site):
    assert site.outcome(chunked(site, factories.prediction()).json()["id"], site.token)["status"] == "scored"


def test_an_upload_without_a_length_is_refused_as_soon_as_it_passes_the_limit(site):
    refused = chunked(site, bytes(2 * MB))
    assert (refused.status_code, TOO_LARGE in refused.text) == (413, True)
    with begun(site, post("Transfer-Encoding: chunked")) as connection:
        connection.sendall(b"%x\r\n%s\r\n" % (2 * MB, bytes(2 * MB)))
        assert_too_large(connection)


def test_only_organizers_may_send_as_much_as_a_bundle(site):
    with httpx.Client(base_url=site.url, trust_env=False) as browser:
        refused = browser.post("/panel/", files={"file": bytes(2 * MB)})
        assert (refused.status_code, TOO_LARGE in refused.text) == (413, True)
        browser.get(site.run("admin", "chair@example.org").split()[-1])
        taken_in = browser.post("/panel/", files={"file": bytes(2 * MB)})
        assert taken_in.status_code in (403, 404)
        assert TOO_LARGE not in taken_in.text


def test_an_upload_that_breaks_off_makes_no_entry(site):
    def count():
        return site.get("challenges/c/tracks/main/entries", site.token)["count"]

    before = count()
    form = httpx.Request("POST", site.url, files={"file": ("entry.txt", factories.prediction())})
    headers = [f"{name}: {form.headers[name]}" for name in ("Content-Type", "Content-Length")]
    with begun(site, post("\r\n".join([*headers, f"Authorization: Bearer {site.token}"]))) as connection:
        connection.sendall(form.read()[:-1])
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(12) == b""
    assert count() == before


def test_slow_clients_hold_up_nobody(site):
    slow = [
        "GET / HT",
        post(f"Content-Length: 1000\r\nAuthorization: Bearer {site.token}") + "a",
        "GET /assets/plotly-1.js HTTP/1.1\r\nHost: localhost\r\n\r\n",  # It never reads the answer.
    ]
    with ExitStack() as connections:
        for text in slow * 20:
            connections.enter_context(begun(site, text))
        assert "A task" in site.http.get("/challenges/c/main/", timeout=20).raise_for_status().text


def test_a_burst_of_fifty_uploads_is_taken(site):
    with ThreadPoolExecutor(10) as threads:
        sent = threads.map(lambda _: site.upload("c", "main", site.token, factories.prediction()), range(50))
        responses = list(sent)
    assert [response.status_code for response in responses] == [202] * 50
    stored = site.get("challenges/c/tracks/main/entries?limit=100", site.token)["entries"]
    assert len({each.json()["id"] for each in responses} & {entry["id"] for entry in stored}) == 50
