"""The sweep, which runs at start-up and on a timer, and finishes whatever a fault left undone."""

from django.db import transaction
from django.db.models import Q

from leaderboard.models import Challenge
from leaderboard.services import results, working


def sweep() -> None:
    working.recover()
    waiting = Q(phases__publishing=True) | Q(tracks__boards__next_gold__isnull=False)
    for challenge in Challenge.objects.filter(waiting).distinct():
        with transaction.atomic():
            challenge.lock()
            results.settle(challenge)
