"""OpenID Connect, against a provider that runs in a thread of this test."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from leaderboard.models import User

PERSON = {"sub": "1", "email": "person@example.org", "email_verified": True}


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        base = f"http://127.0.0.1:{self.server.server_port}"
        endpoints = {f"{name}_endpoint": f"{base}/{name}" for name in ("authorization", "token", "userinfo")}
        answers = {"/token": {"access_token": "token"}, "/userinfo": PERSON}
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answers.get(self.path, {"issuer": base, **endpoints})).encode())

    do_POST = do_GET


@pytest.fixture
def provider(settings, monkeypatch):
    """The site's settings as the environment variables make them."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        given = {
            "URL": f"http://127.0.0.1:{server.server_port}",
            "CLIENT_ID": "id",
            "SECRET": "s",
            "NAME": "Campus",
        }
        script = "import json, leaderboard.settings as s; print(json.dumps(s.SOCIALACCOUNT_PROVIDERS))"
        env = os.environ | {f"GOLDBOARD_OIDC_{name}": value for name, value in given.items()}
        settings.SOCIALACCOUNT_PROVIDERS = json.loads(
            subprocess.check_output([sys.executable, "-c", script], env=env)
        )
        yield
        server.shutdown()


def sign_on(client):
    asked = parse_qs(urlsplit(client.post("/accounts/oidc/sso/login/").url).query)
    assert asked["client_id"] == ["id"]
    return client.get(
        "/accounts/oidc/sso/login/callback/", {"code": "c", "state": asked["state"][0]}, follow=True
    )


def test_a_provider_is_offered_and_logs_people_in(client, provider):
    assert "Campus" in client.get("/accounts/login/").text
    assert sign_on(client).context["user"].email == PERSON["email"]


def test_a_provider_does_not_open_an_existing_account_by_its_address(client, provider):
    User.objects.create_user(PERSON["email"], "a long enough phrase")
    assert not sign_on(client).context["user"].is_authenticated
