"""Asking a site for entries, and sending back what the program makes of them."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from leaderboard.scorer.protocol import CAUSES, Asking, Assignment, Offer
from leaderboard.scorer.running import ProgramResult, Runner
from leaderboard.scorer.site import Site
from leaderboard.services.errors import Conflict, TooLarge, Unavailable, UserError
from scoring.files import File
from scoring.problems import InputError

PAUSE_SECONDS = 0.2


def say(text: str) -> None:
    """A program's output may quote an entry, whose control characters would steer the terminal."""
    print("".join(c if c.isprintable() or c == "\n" else " " for c in text), file=sys.stderr, flush=True)


class Session:
    def __init__(self, site: Site, runner: Runner) -> None:
        self.site = site
        self.runner = runner
        self._program = ""
        self._notices: list[str] = []
        self._gold: File | None = None

    def serve(self, *, once: bool) -> None:
        while True:
            try:
                offer = self._ask(waits=not once)
                if offer.job:
                    self._work(offer.job)
                elif once and not offer.is_pending:
                    return
                elif not offer.has_waited:
                    time.sleep(PAUSE_SECONDS)
            except Unavailable as error:
                if once:
                    raise
                say(f"{error} The scorer keeps trying.")

    def _ask(self, *, waits: bool) -> Offer:
        program = self.runner.identify()
        offer = self.site.ask(Asking(program, program != self._program, bool(self.runner.ref), waits))
        self._program = program
        if not offer.job:
            for notice in offer.notices:
                if notice not in self._notices:
                    say(notice)
            self._notices = offer.notices
        return offer

    def _work(self, job: Assignment) -> None:
        start = time.monotonic()
        try:
            with self._leased(job) as lost:
                outcome = self._run(job, lost)
                # It may have been edited meanwhile, and these scores would pass for the earlier program's.
                if self.runner.identify() != self._program:
                    self.site.release(job)
                    return
                error = self._report(job, outcome)
        except Conflict as stale:
            say(f"Entry {job.entry}: {stale}")
        except BaseException:
            self.site.release(job)  # The fault is this machine's, so the entry keeps its attempts.
            raise
        else:
            result = f"{error}\n{outcome.log}" if error else f"done in {time.monotonic() - start:.2f} s"
            say(f"Entry {job.entry}: {result}".strip())

    def _run(self, job: Assignment, lost: threading.Event) -> ProgramResult:
        files = {key: self.site.fetch(job, key) for key in job.files if key != "gold"}
        if "gold" in job.files and not self.runner.ref:
            if not self._gold or (self._gold.name, self._gold.sha256) != job.files["gold"]:
                self._gold = self.site.fetch(job, "gold")
            files["gold"] = self._gold
        try:
            return self.runner.run(files, lambda: not lost.is_set())
        except InputError as error:
            return ProgramResult(str(error), "unpacking")

    def _report(self, job: Assignment, outcome: ProgramResult) -> str:
        failure = outcome.failure
        if not failure:
            try:
                return self.site.send_output(job, outcome.files, outcome.log)
            except TooLarge:
                failure = "size"
        self.site.send_failure(job, failure, outcome.log)
        return f"{CAUSES[failure]}."

    @contextmanager
    def _leased(self, job: Assignment) -> Iterator[threading.Event]:
        """Gives an event that is set when the job is no longer this scorer's."""
        over, lost = threading.Event(), threading.Event()

        def renew() -> None:
            while not over.wait(job.renew_seconds):
                try:
                    self.site.renew(job)
                except Unavailable:
                    continue
                except UserError:
                    lost.set()
                    return

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield lost
        finally:
            over.set()
