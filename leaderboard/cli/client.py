"""A team's side of the API. It needs no Django."""

import math
import re
import sys
import time
from typing import Any
from urllib.parse import quote

import httpx
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_exponential

from leaderboard.services.errors import Unavailable, UserError

RETRY_SECONDS = 60
# How long to wait for an entry before looking for a reason to tell the user.
QUIET_SECONDS = 10


def _is_address(url: str) -> bool:
    try:
        parts = httpx.URL(url)
    except (httpx.InvalidURL, UnicodeError):
        return False
    return parts.scheme in ("http", "https") and bool(parts.host)


class Client:
    """Speaks to one track. Every request that it sends is safe to repeat."""

    def __init__(
        self, url: str, token: str, challenge: str, track: str, phase: str | None = None, timeout: float = 60
    ) -> None:
        if not _is_address(url):
            raise UserError(f"{url!r} is not a site's address, such as https://task.example.org.")
        if not re.fullmatch(r"[!-~]+", token.strip()):
            raise UserError(
                "Put your team's API token in GOLDBOARD_TOKEN. You can make one on your team's page."
            )
        self.url = url.rstrip("/")
        self.track = f"challenges/{quote(challenge, safe='')}/tracks/{quote(track, safe='')}"
        self._http = httpx.Client(
            base_url=f"{self.url}/api/v1/",
            headers={"Authorization": f"Bearer {token.strip()}"},
            params={"phase": phase} if phase else {},
            timeout=timeout,
        )

    @retry(
        retry=retry_if_exception_type(Unavailable),
        wait=wait_exponential(0.1, max=5),
        stop=stop_after_delay(RETRY_SECONDS),
        reraise=True,
    )
    def request(self, method: str, path: str, **content: Any) -> Any:
        try:
            response = self._http.request(method, path, **content)
        except httpx.TransportError as error:
            raise Unavailable(f"Cannot reach {self.url}: {error}") from error
        if response.is_server_error:
            raise Unavailable(
                f"{self.url} is having trouble (status {response.status_code}). Try again later."
            )
        if "json" not in response.headers.get("Content-Type", ""):
            raise UserError(
                f"{self.url} did not answer as Goldboard does (status {response.status_code}). Check --url."
            )
        if response.is_error:
            raise UserError(response.json()["detail"])
        return response.json()

    def wait(self, path: str, statuses: tuple[str, ...], seconds: float = math.inf) -> Any:
        """Poll until the thing at `path` has left these statuses, or the time is up."""
        pause, end = 0.05, time.monotonic() + seconds
        while (found := self.request("GET", path))["status"] in statuses and time.monotonic() < end:
            time.sleep(pause)
            pause = min(2, pause * 1.3)
        return found

    def outcome(self, entry_id: str) -> Any:
        path, waiting = f"entries/{entry_id}", ("running", "queued", "scoring")
        while (found := self.wait(path, waiting, QUIET_SECONDS))["status"] in waiting:
            if found["waits_for_scorer"]:
                print("Your entry is stored, and waits for the organizers' scorer.", file=sys.stderr)
                return self.wait(path, waiting)
        return found
