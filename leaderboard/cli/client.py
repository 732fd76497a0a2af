"""A team's side of the API. It needs no Django."""

import math
import sys
import time
from typing import Any

from leaderboard.connection import Connection

# How long to wait for an entry before looking for a reason to tell the user.
QUIET_SECONDS = 10


class Client(Connection):
    no_token = "Put your team's API token in GOLDBOARD_TOKEN. You can make one on your team's page."

    def request(self, method: str, path: str, **content: Any) -> Any:
        return self._send(method, path, **content).json()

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
