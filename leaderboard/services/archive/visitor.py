"""Asking the site's own views, in this process, as someone who is not logged in."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message

from django.core.cache import caches
from django.db.models import Q
from django.http import StreamingHttpResponse
from django.test import Client

from leaderboard.models import Challenge, Job
from leaderboard.services.analyses import jobs
from leaderboard.services.analyses import worker as _analyses  # noqa: F401  It registers their handlers.
from leaderboard.services.archive.addresses import Address
from leaderboard.services.errors import Unavailable
from leaderboard.services.jobs import worker
from leaderboard.services.jobs.kinds import RefreshStatistics, RunAnalysis, RunLongAnalysis
from leaderboard.services.results import significance as _significance  # noqa: F401  Likewise.

AWAITED = (RefreshStatistics, RunAnalysis, RunLongAnalysis)
"""The jobs that pages wait for."""
WAIT_SECONDS = 300
"""How long a page may wait for work that another process has taken."""
PAUSE_SECONDS = 0.1


@dataclass(frozen=True)
class Answer:
    data: bytes
    is_html: bool
    filename: str | None
    """Of an attachment."""

    @property
    def is_waiting(self) -> bool:
        """Whether the page would ask the site for its newer self."""
        return self.is_html and b' hx-get="' in self.data


class Visitor:
    def __init__(self, challenge: Challenge, check: Callable[[], None]) -> None:
        """`check` is called while it waits, and raises to stop that."""
        self._challenge = challenge
        self._check = check
        self._client = Client(headers={"Host": "localhost"})

    def get(self, address: Address) -> Answer | None:
        """Once its figures and tests are worked out. None if a visitor is refused, or sent elsewhere."""
        answer = self._request(address)
        if answer and answer.is_waiting:
            self._finish_jobs()
            answer = self._request(address)
        return answer

    def _request(self, address: Address) -> Answer | None:
        self._client.cookies.clear()
        caches["pages"].clear()
        with jobs.without_limits():
            response = self._client.get(str(address), secure=True)
        if response.status_code >= 500:
            raise Unavailable("The site could not reach its data. Make the archive again in a moment.")
        if response.status_code != 200:
            return None
        headers = Message()
        headers["Content-Disposition"] = response.get("Content-Disposition", "inline")
        filename = headers.get_filename() if headers.get_content_disposition() == "attachment" else None
        data = response.getvalue() if isinstance(response, StreamingHttpResponse) else response.content
        return Answer(data, not filename and response["Content-Type"].startswith("text/html"), filename)

    def _finish_jobs(self) -> None:
        """Here, since no worker may be running, or the only one for long jobs may be making this archive."""
        own = Q(challenge=self._challenge, kind__in=[each.kind for each in AWAITED])
        pending = Job.objects.filter(own, state__in=[Job.State.WAITING, Job.State.RUNNING])
        end = time.monotonic() + WAIT_SECONDS
        while pending.exists() and time.monotonic() < end:
            self._check()
            queues = dict.fromkeys(each.queue for each in AWAITED)
            if claim := next(filter(None, (worker.claim_next(queue, own) for queue in queues)), None):
                worker.run(claim)
            else:
                worker.recover()
                time.sleep(PAUSE_SECONDS)
