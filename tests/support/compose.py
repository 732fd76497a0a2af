"""A production site: the commands of the compose file, run as processes on loopback."""

import os
import re
import secrets
import signal
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import yaml

from tests.support.ports import free_port
from tests.support.servers import PATH, Postgres, Redis
from tests.support.sites import GOLDBOARD, Site, eventually

DOCKER = Path(__file__).resolve().parents[2] / "docker"
ROLES = ("web", "workers", "beat")


def services(variables):
    """The compose file's services, with ${NAME:?message} and ${NAME:-default} filled in."""

    def fill(match):
        name, kind, text = match.groups()
        return variables[name] if kind == "?" else variables.get(name, text)

    text = re.sub(r"\$\{(\w+):([?-])([^}]*)\}", fill, (DOCKER / "compose.yaml").read_text())
    return yaml.safe_load(text)["services"]


def filled_in(public_url):
    """example.env, as its comments say."""
    names = re.findall(r"^(\w+)=$", (DOCKER / "example.env").read_text(), re.MULTILINE)
    return {name: secrets.token_hex(32) for name in names} | {"GOLDBOARD_PUBLIC_URL": public_url}


class ComposedSite(Site):
    """Only addresses differ from the file. `http` reaches the web service as the proxy would."""

    def __init__(self, data, **settings):
        super().__init__(data, **settings)
        self.public_url = f"https://localhost:{free_port()}"
        self.variables = filled_in(f"{self.public_url}/") | settings  # As copied from a browser.
        self.services = services(self.variables)
        self.http.headers["X-Forwarded-Proto"] = "https"
        self.running = []
        self.servers = ExitStack()

    def __enter__(self):
        with ExitStack() as servers:
            postgres = Postgres(self.services["postgres"]["command"], self.variables["POSTGRES_PASSWORD"])
            self.postgres = servers.enter_context(postgres)
            redis = Redis(self.services["redis"]["command"], self.variables["REDIS_PASSWORD"])
            self.redis = servers.enter_context(redis)
            self.servers = servers.pop_all()
        self.ports = {"8000": self.port, "5432": self.postgres.port, "6379": self.redis.port}
        self.env |= {"PATH": f"{Path(GOLDBOARD).parent}{os.pathsep}{PATH}", "no_proxy": "127.0.0.1"}
        self.env |= self.environment("web")
        return self

    def __exit__(self, *_):
        with self.servers:
            super().__exit__()

    def local(self, text):
        text = re.sub(r"^0\.0\.0\.0$|\b(postgres|redis|web)(?=:\d)", "127.0.0.1", text)
        return re.sub(
            r"(?:^|(?<=:))(\d+)\b(?!\w*@)", lambda port: str(self.ports.get(port[1], port[1])), text
        )

    def environment(self, service):
        given = self.services[service].get("environment", {})
        return {
            name: value if name == "GOLDBOARD_PUBLIC_URL" else self.local(value)
            for name, value in given.items()
        }

    def launch(self, service):
        command = [self.local(word) for word in self.services[service]["command"]]
        self.running.append(self.spawn(command))
        return self.running[-1]

    def start(self):
        self.process, *_ = [self.launch(service) for service in ROLES]
        eventually(self.healthy)
        return self

    def groups(self):
        return [process.pid for process in self.running]

    def kill(self):
        for process in self.running:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        while self.running:
            self.running.pop().wait()
        self.process = None

    def passes_health_check(self, service):
        kind, *command = self.services[service]["healthcheck"]["test"]
        assert kind == "CMD"
        env = self.env | self.environment(service)
        return subprocess.run(list(map(self.local, command)), env=env, capture_output=True).returncode == 0
