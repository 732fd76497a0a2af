"""Asking the site's own views, in this process, as someone who is not logged in."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message

from django.core.cache import caches
from django.db.models import Q
from django.db.models.functions import Now
from django.http import StreamingHttpResponse
from django.test import Client

from leaderboard.models import Challenge, Job
from leaderboard.services.analyses import jobs
from leaderboard.services.archive.addresses import Address
from leaderboard.services.errors import Unavailable
from leaderboard.services.jobs import claims, worker
from leaderboard.services.jobs.kinds import Queue, RunLongAnalysis

AWAITED = Q(queue=Queue.ANALYSIS) | Q(kind=RunLongAnalysis.kind)
"""The jobs that pages wait for."""
WAIT_SECONDS = 300
"""How long a page may wait for work that another process has taken."""
PAUSE_SECONDS = 0.2


@dataclass(frozen=True)
class Response:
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

    def get(self, address: Address) -> Response | None:
        """Once its figures and tests are worked out. None if a visitor is refused, or sent elsewhere."""
        answer, had_jobs = self._request(address), True
        end = time.monotonic() + WAIT_SECONDS
        while answer and answer.is_waiting and had_jobs and time.monotonic() < end:
            self._check()
            had_jobs = self._run_jobs()
            answer = self._request(address)
        return answer

    def _request(self, address: Address) -> Response | None:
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
        return Response(data, not filename and response["Content-Type"].startswith("text/html"), filename)

    def _run_jobs(self) -> bool:
        """Here, since no worker may be running, or the only one for long jobs may be making this archive.

        Returns whether there were any, here or elsewhere.
        """
        own = Q(AWAITED, challenge=self._challenge)
        pending = Job.objects.pending().filter(own)
        if not pending.exists():
            return False
        if pending.filter(state=Job.State.RUNNING, lease__lt=Now()).exists():
            worker.recover()
        for queue in (Queue.ANALYSIS, Queue.LONG):
            while claim := claims.claim_next(queue, own):
                worker.run(claim)
                self._check()
        if pending.exists():
            time.sleep(PAUSE_SECONDS)
        return True
