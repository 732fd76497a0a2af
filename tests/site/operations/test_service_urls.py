"""Passwords in the addresses of services, and the certificate of Redis."""

import os
import shutil
import string
import subprocess
import sys
import traceback
from unittest.mock import patch

import environ
import pytest
from django.core.exceptions import ImproperlyConfigured
from hypothesis import given, settings
from hypothesis import strategies as st

from leaderboard.server import service_urls
from tests.support.ports import free_port
from tests.support.sites import eventually


def read(url):
    with patch.dict(os.environ, EMAIL_URL=url):
        return service_urls.read("EMAIL_URL")


@settings(max_examples=50, derandomize=True)
@given(st.text("ab1/@:#?+[]é" + string.digits, min_size=1))
def test_a_password_may_be_typed_as_it_is(password):
    config = environ.Env.email_url_config(read(f"smtp+tls://me@example.org:{password}@mail.example.org:587"))
    found = [config[f"EMAIL_{name}"] for name in ("HOST_USER", "HOST_PASSWORD", "HOST", "PORT")]
    assert found == ["me@example.org", password, "mail.example.org", 587]


@pytest.mark.parametrize(
    "url",
    ["", "smtp://me:a%2Fb@host:25", "postgres://host/name?user=me@example.org", "postgres://a:1,b:2/name"],
)
def test_a_proper_address_stays_as_it_is(url):
    assert read(url) == url


def test_a_broken_address_is_refused_without_its_password():
    url = "smtp://me:hidden/word"
    with pytest.raises(ImproperlyConfigured, match="EMAIL_URL must look like") as refusal:
        read(url)
    assert "hidden" not in "".join(traceback.format_exception(refusal.value))


@pytest.mark.skipif(
    not (shutil.which("redis-server") and shutil.which("openssl")), reason="no Redis or openssl"
)
def test_the_broker_checks_the_certificate_of_redis(tmp_path):
    port = free_port()
    certificate = "req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=localhost"
    subprocess.run(["openssl", *certificate.split()], cwd=tmp_path, check=True, capture_output=True)
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-cert-file cert --tls-key-file key"
    command = ["redis-server", *options.split(), "--tls-auth-clients", "no", "--logfile", "log"]

    def answers(query):
        code = "from leaderboard import celery; print(celery.is_broker_up())"
        env = os.environ | {
            "REDIS_URL": f"rediss://localhost:{port}/0{query}",
            "DJANGO_SETTINGS_MODULE": "leaderboard.settings",
        }
        return subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True).stdout

    (tmp_path / "log").touch()
    with subprocess.Popen(command, cwd=tmp_path) as server:
        try:
            eventually(lambda: "Ready to accept" in (tmp_path / "log").read_text())
            assert [answers(""), answers(f"?ssl_ca_certs={tmp_path}/cert")] == ["False\n", "True\n"]
        finally:
            server.kill()
