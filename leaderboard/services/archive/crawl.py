"""Following a visitor's links from a challenge's first page, within bounds."""

import heapq
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count

from django.conf import settings

from leaderboard.models import Challenge
from leaderboard.services.archive.addresses import Address
from leaderboard.services.archive.pages import ArchivedPage, Link
from leaderboard.services.archive.visitor import Response, Visitor
from leaderboard.services.errors import Conflict
from leaderboard.services.jobs.kinds import Queue

MAX_PAGES = 20_000
MAX_VARIANTS = 100
"""Of one page with the same parameters set, such as a board's sort orders."""
MAX_DETAILS = 50
"""Of one page, through links marked `nofollow`, such as those from a table's rows to a pair's test."""


class Crawl:
    """Plain pages come first, so a bound cuts off only the variants that have the most parameters."""

    def __init__(self, challenge: Challenge, progress: Callable[[float], None]) -> None:
        self.home = Address(challenge.get_absolute_url())
        self.left_out: set[Address] = set()
        self._scope = (self.home.path, "/entries/", "/assets/", settings.STATIC_URL)
        self._visitor = Visitor(challenge, self._report)
        self._progress = progress
        self._seen = {self.home}
        self._used: Counter[object] = Counter()
        self._order = count()
        self._waiting = [((0, 0), next(self._order), self.home)]

    def __iter__(self) -> Iterator[tuple[Address, Response]]:
        pages, end = 0, time.monotonic() + Queue.LONG.seconds / 2
        while self._waiting:
            self._report()
            address = heapq.heappop(self._waiting)[-1]
            if not address.has_suffix and (pages >= MAX_PAGES or time.monotonic() > end):
                self.left_out.add(address)
            elif answer := self._visitor.get(address):
                yield address, answer
                if answer.is_html:
                    pages += 1
                    for link in ArchivedPage(address, answer.data).list_links():
                        self._add(link)
            elif address == self.home:
                raise Conflict("A visitor cannot see a draft, so it has no archive. Make it public first.")

    def _report(self) -> None:
        self._progress(1 - len(self._waiting) / len(self._seen))

    def _add(self, link: Link) -> None:
        address = link.address
        if address in self._seen or not address.path.startswith(self._scope):
            return
        if not self._has_room(link):
            self.left_out.add(address)
            return
        self.left_out.discard(address)
        self._seen.add(address)
        rank = (0, 0) if address.has_suffix else (int(link.is_detail), len(address.choices))
        heapq.heappush(self._waiting, (rank, next(self._order), address))

    def _has_room(self, link: Link) -> bool:
        """A page that is kept has all its downloads, and all its further pages of rows."""
        address = link.address
        is_further = "page" in dict(address.query)
        if address.has_suffix or (not link.is_detail and (is_further or not address.choices)):
            return True
        kind = (address.path, address.phase, None if link.is_detail else address.choices)
        self._used[kind] += 1
        return self._used[kind] <= (MAX_DETAILS if link.is_detail else MAX_VARIANTS)
