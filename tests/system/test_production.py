"""The compose file's services, run as processes, with the proxy in front."""

import json
import re
import shutil
import ssl
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from tests.support import factories
from tests.support.compose import DOCKER, ComposedSite, filled_in, services
from tests.support.ports import free_port
from tests.support.servers import S3, needs, needs_s3, needs_servers
from tests.support.sites import Site, eventually

SECRETS = ("GOLDBOARD_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD")


@pytest.fixture(scope="module")
def production(tmp_path_factory):
    """All its processes start together, over a database with no tables."""
    folder = tmp_path_factory.mktemp("production")
    settings = {"GOLDBOARD_METRICS_TOKEN": "watcher", "GOLDBOARD_MAX_ENTRY_MB": "1"}
    with ComposedSite(folder / "data", **settings) as site:
        site.start()
        [site.token] = site.load(factories.bundle_folder(folder / "bundle"), teams=[("c", "Proxied")])
        yield site


@contextmanager
def proxy(site, folder):
    """A client that reaches the site through Caddy, and trusts the certificate that Caddy made for it."""
    site.ports["80"] = free_port()
    command = [word.replace("/etc/caddy", str(DOCKER)) for word in site.services["proxy"]["command"]]
    own = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder))
    local = {"BIND": "127.0.0.1", "HTTP_PORT": str(site.ports["80"])}
    caddy = site.spawn(command, **site.environment("proxy"), **own, **local)
    try:
        eventually(lambda: caddy.poll() is not None or list(folder.glob("**/localhost.crt")))
        trust = ssl.create_default_context(cafile=folder / "caddy/pki/authorities/local/root.crt")
        with httpx.Client(base_url=site.public_url, verify=trust, trust_env=False, timeout=60) as client:

            def answers():
                with suppress(httpx.TransportError):
                    return client.get("/healthz").is_success

            eventually(answers)
            yield client
    finally:
        caddy.kill()
        caddy.wait()


def log_lines(site):
    return [json.loads(line) for line in site.log.read_text().splitlines()]


@needs("docker-compose")
@pytest.mark.parametrize("missing", [None, *SECRETS])
def test_compose_accepts_the_file_only_with_every_secret(tmp_path, missing):
    folder = shutil.copytree(DOCKER, tmp_path / "docker", ignore=shutil.ignore_patterns(".env"))
    variables = filled_in("https://task.example.org")
    (folder / ".env").write_text("".join(f"{k}={'' if k == missing else v}\n" for k, v in variables.items()))
    done = subprocess.run(["docker-compose", "config", "--quiet"], cwd=folder, capture_output=True, text=True)
    assert bool(done.returncode) == bool(missing), done.stderr
    assert not missing or missing in done.stderr


def test_only_the_proxy_is_published_and_every_service_is_checked():
    found = services(filled_in("https://task.example.org"))
    assert len(found) == 6
    assert [name for name, service in found.items() if "ports" in service] == ["proxy"]
    assert all(service["healthcheck"]["test"] for service in found.values())


@pytest.mark.parametrize("command", ["web", "workers", "beat"])
def test_production_does_not_start_without_its_secrets(site, command):
    assert "GOLDBOARD_SECRET_KEY, DATABASE_URL, REDIS_URL" in site.run(command, status=1)


def test_a_weak_secret_or_a_bad_number_is_named(site):
    assert "50 random characters" in site.run("ready", status=1, GOLDBOARD_SECRET_KEY="change-me")
    assert "GOLDBOARD_JOB_SECONDS must be" in site.run("ready", status=1, GOLDBOARD_JOB_SECONDS="2m")


@needs_servers
def test_every_service_gets_healthy_and_none_has_to_start_twice(production):
    for service in ("web", "workers", "beat", "postgres", "redis"):
        eventually(lambda: production.passes_health_check(service))  # noqa: B023
    assert production.http.get("/readyz").json() == dict.fromkeys(
        ["database", "broker", "workers", "beat"], True
    )
    assert [process.poll() for process in production.running] == [None] * 3
    assert "already exists" not in production.postgres.log


@needs_servers
def test_djangos_deployment_check_is_clean(production):
    command = [sys.executable, DOCKER.parent / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(command, env=production.env, capture_output=True, text=True)
    assert "no issues (0 silenced)" in done.stdout, done.stderr


@needs_servers
@needs("caddy", "wget")
def test_the_site_works_behind_its_proxy(production, tmp_path):
    headers = {"Authorization": f"Bearer {production.token}", "X-Forwarded-For": "203.0.113.9"}
    path = "/api/v1/challenges/c/tracks/main/entries"
    with proxy(production, tmp_path) as client:
        assert production.passes_health_check("proxy")
        page = client.get("/accounts/login/")
        assert "Secure" in page.headers["Set-Cookie"]
        assert "max-age=" in page.headers["Strict-Transport-Security"]
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
        assert client.post(path, files={"file": bytes(2**25)}, headers=headers).status_code == 413
        entry = client.post(path, files={"file": factories.prediction()}, headers=headers).json()["id"]
        eventually(lambda: client.get(f"/api/v1/entries/{entry}", headers=headers).json()["metrics"])
    assert {line["client"] for line in log_lines(production) if "client" in line} == {"127.0.0.1"}


@needs_servers
def test_logs_are_json_and_hold_no_secret(production):
    admin, team = production.run_all(("admin", "chair@example.org"), ("team", "c", "Logged"))
    link = admin.split()[-1]
    *_, invitation, _, _, _, token = team.split()
    for address in (link, invitation):
        assert production.http.get(address.removeprefix(production.public_url)).status_code in (200, 302)
    production.http.cookies.clear()
    entry = production.upload("c", "main", token, b"a\tsecret_label\n").json()["id"]
    assert production.outcome(entry, token)["status"] == "invalid"

    assert any("join/<invitation>" in (line.get("route") or "") for line in log_lines(production))
    hidden = [token, "secret_label", Path(link).name, Path(invitation).name]
    hidden += [production.variables[name] for name in SECRETS]
    assert [secret for secret in hidden if secret in production.log.read_text()] == []


@needs_servers
@needs_s3
def test_machines_share_files_through_s3(tmp_path):
    with S3() as bucket, ComposedSite(tmp_path / "data", **bucket.settings) as site:
        [token] = site.load(factories.bundle_folder(tmp_path / "bundle"), teams=[("c", "Remote")])
        site.process = site.launch("web")
        with Site(tmp_path / "elsewhere") as elsewhere:
            site.env["GOLDBOARD_DATA"] = str(elsewhere.data)
            site.launch("workers")
            eventually(site.healthy)
            entry = site.upload("c", "main", token, factories.prediction()).json()["id"]
            assert site.outcome(entry, token)["status"] == "scored"
            assert not list(tmp_path.glob("*/files"))
            bucket.stop()
            assert site.upload("c", "main", token, factories.prediction(seed=1)).status_code == 503


def test_the_manual_lists_every_setting():
    source = (DOCKER.parent / "leaderboard" / "settings.py").read_text()
    manual = (DOCKER.parent / "docs" / "deployment.md").read_text()
    assert [name for name in re.findall(r'"(GOLDBOARD_\w+)"', source) if f"`{name}`" not in manual] == []
