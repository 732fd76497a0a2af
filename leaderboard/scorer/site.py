"""The site's API for scorers."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import httpx
import msgspec
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_exponential

from leaderboard.scorer.protocol import Asking, Assignment, Offer
from leaderboard.services.errors import Conflict, TooLarge, Unavailable, UserError
from scoring.files import File

RETRY_SECONDS = 60
ERRORS = {kind.status: kind for kind in (Conflict, TooLarge)}


class Site:
    def __init__(self, url: str, token: str, challenge: str, track: str, phase: str | None) -> None:
        if not re.fullmatch(r"[!-~]+", token.strip()):
            raise UserError("Put a scorer's token in GOLDBOARD_TOKEN. `goldboard scorer-token` makes one.")
        self.url = url.rstrip("/")
        self._track = f"challenges/{quote(challenge, safe='')}/tracks/{quote(track, safe='')}"
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {token.strip()}"},
            params={"phase": phase} if phase else {},
            timeout=60,
        )

    def _send_once(self, method: str, path: str, **content: Any) -> httpx.Response:
        try:
            response = self._http.request(method, f"{self.url}/api/v1/scorer/{path}", **content)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError) as error:
            raise UserError(f"{self.url!r} is not an address like https://task.example.org.") from error
        except httpx.TransportError as error:
            raise Unavailable(f"Cannot reach {self.url}: {error}.") from error
        if response.is_server_error:
            raise Unavailable(f"{self.url} is having trouble (status {response.status_code}).")
        kind = response.headers.get("Content-Type", "")
        if response.is_success and kind.startswith(("application/json", "application/octet-stream")):
            return response
        detail = f"{self.url} did not answer as Goldboard does (status {response.status_code}). Check --url."
        with suppress(ValueError, KeyError, TypeError):
            detail = response.json()["detail"]
        raise ERRORS.get(response.status_code, UserError)(detail)

    @retry(
        retry=retry_if_exception_type(Unavailable),
        wait=wait_exponential(0.1, max=2),
        stop=stop_after_delay(RETRY_SECONDS),
        reraise=True,
    )
    def _send(self, method: str, path: str, **content: Any) -> httpx.Response:
        return self._send_once(method, path, **content)

    def list_metrics(self) -> list[dict[str, Any]]:
        return self._send("GET", self._track).json()["metrics"]

    def fetch_gold(self) -> File | None:
        name = self._send("GET", self._track).json()["gold"]
        return name and File(name, self._send("GET", f"{self._track}/gold").content)

    def ask(self, asking: Asking) -> Offer:
        response = self._send("POST", f"{self._track}/jobs", json=msgspec.to_builtins(asking))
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
