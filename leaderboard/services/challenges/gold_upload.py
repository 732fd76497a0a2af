"""Adding a version of a board's gold."""

from django.db import transaction

from leaderboard.models import Gold, Phase, Track, User
from leaderboard.services.access import leak_checks
from leaderboard.services.challenges.gold_plan import GoldPlan
from leaderboard.services.challenges.snapshot import retrying
from leaderboard.services.gold import download_checks
from scoring.files import File
from scoring.formats.declaration import Declaration


def add(
    track: Track,
    phase: Phase,
    file: File,
    by: User | None,
    *,
    note: str = "",
    declaration: Declaration | None = None,
) -> Gold:
    """Check a gold file under the track's options, and store it.

    It is used at once if the board has no entries. Otherwise they are re-scored for a preview, and
    `rescoring.switch` puts it to use.
    """

    def attempt() -> Gold:
        plan = GoldPlan(track.challenge)
        rows = Track.objects.get(pk=track.pk), Phase.objects.get(pk=phase.pk)
        gold = plan.add(*rows, file, note=note, declaration=declaration)
        with transaction.atomic():
            plan.lock()
            plan.save(by)
            leak_checks.check(track.challenge)
        download_checks.start(track.challenge)
        return gold

    return retrying(attempt)
