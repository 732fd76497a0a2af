"""The site's API for scorers."""

from contextlib import suppress
from typing import Any

import msgspec

from leaderboard.connection import Connection
from leaderboard.scorer.protocol import Asking, Assignment, Offer
from leaderboard.services.errors import UserError
from scoring.files import File


class Site(Connection):
    prefix = "scorer/"
    no_token = "Put a scorer's token in GOLDBOARD_TOKEN. `goldboard scorer-token` makes one."

    def list_metrics(self) -> list[dict[str, Any]]:
        return self._send("GET", self.track).json()["metrics"]

    def fetch_gold(self) -> File | None:
        name = self._send("GET", self.track).json()["gold"]
        return name and File(name, self._send("GET", f"{self.track}/gold").content)

    def fetch_items(self, entry: File) -> File | None:
        if self._send("GET", self.track).json()["is_custom"]:
            return None
        response = self._send("POST", f"{self.track}/items", files={"file": (entry.name, entry.data)})
        return File("items.jsonl", response.content)

    def ask(self, asking: Asking) -> Offer:
        response = self._send("POST", f"{self.track}/jobs", json=msgspec.to_builtins(asking))
        return msgspec.json.decode(response.content, type=Offer)

    def fetch(self, job: Assignment, key: str) -> File:
        return File(job.files[key][0], self._send("GET", _path(job, f"files/{key}")).content)

    def renew(self, job: Assignment) -> None:
        self._send_once("POST", _path(job, "lease"))

    def release(self, job: Assignment) -> None:
        """If this fails, the lease runs out."""
        with suppress(UserError):
            self._send_once("DELETE", _path(job, "lease"), timeout=3)

    def send_output(self, job: Assignment, files: list[File], log: str) -> str:
        """Returns why the site cannot use it, if so."""
        output = File.zipped("output.zip", {file.name: file.data for file in files})
        content = {"files": {"file": (output.name, output.data)}, "data": {"log": log}}
        return self._send("POST", _path(job, "output"), **content).json()["error"]

    def send_failure(self, job: Assignment, kind: str, log: str) -> None:
        self._send("POST", _path(job, "failure"), data={"kind": kind, "log": log})


def _path(job: Assignment, rest: str) -> str:
    return f"jobs/{job.id}/{job.attempt}/{rest}"
