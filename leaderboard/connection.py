"""Speaking to a site's API from another machine, as teams and scorers do. It needs no Django."""

import re
from contextlib import suppress
from typing import Any, ClassVar
from urllib.parse import quote

import httpx
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_exponential

from leaderboard.services.errors import Conflict, TooLarge, Unavailable, UserError

RETRY_SECONDS = 60
ERRORS = {kind.status: kind for kind in (Conflict, TooLarge)}


def _is_address(url: str) -> bool:
    try:
        parts = httpx.URL(url)
    except (httpx.InvalidURL, UnicodeError):
        return False
    return parts.scheme in ("http", "https") and bool(parts.host)


class Connection:
    """To one track. Every request that it sends is safe to repeat."""

    prefix: ClassVar[str] = ""
    no_token: ClassVar[str]
    """What to tell a user who has given none."""

    def __init__(
        self, url: str, token: str, challenge: str, track: str, phase: str | None = None, timeout: float = 60
    ) -> None:
        if not _is_address(url):
            raise UserError(f"{url!r} is not a site's address, such as https://task.example.org.")
        if not re.fullmatch(r"[!-~]+", token.strip()):
            raise UserError(self.no_token)
        self.url = url.rstrip("/")
        self.track = f"challenges/{quote(challenge, safe='')}/tracks/{quote(track, safe='')}"
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {token.strip()}"},
            params={"phase": phase} if phase else {},
            timeout=timeout,
        )

    def _send_once(self, method: str, path: str, **content: Any) -> httpx.Response:
        try:
            response = self._http.request(method, f"{self.url}/api/v1/{self.prefix}{path}", **content)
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
