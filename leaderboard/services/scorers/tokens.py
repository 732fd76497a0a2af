"""Scorers' tokens, and the record of their use."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from leaderboard.models import Challenge, Track, User
from leaderboard.models.jobs import ScorerCall, ScorerToken
from leaderboard.services import audit
from leaderboard.services.teams.membership import hash_token

PREFIX = "gbs_"
# A scorer calls every few seconds, which is more often than is worth a write.
CALL_PRECISION = timedelta(seconds=15)


@transaction.atomic
def issue(challenge: Challenge, name: str, by: User | None) -> str:
    """Returns the token, which cannot be shown again."""
    secret = PREFIX + secrets.token_hex(24)
    name = " ".join(name.split())[:80] or f"Scorer {challenge.scorer_tokens.count() + 1}"
    challenge.scorer_tokens.create(name=name, sha256=hash_token(secret))
    audit.record(challenge, by, f"Made the scorer token “{name}”")
    return secret


def find(secret: str) -> ScorerToken | None:
    return (
        ScorerToken.objects.filter(sha256=hash_token(secret), revoked=None)
        .select_related("challenge")
        .first()
    )


@transaction.atomic
def revoke(token: ScorerToken, by: User | None) -> None:
    if ScorerToken.objects.filter(pk=token.pk, revoked=None).update(revoked=timezone.now()):
        audit.record(token.challenge, by, f"Revoked the scorer token “{token}”")


def note_call(token: ScorerToken, track: Track, address: str) -> None:
    now, last = timezone.now(), token.calls.filter(track=track).first()
    if last and now - last.last < CALL_PRECISION and last.address == address:
        return
    with transaction.atomic():
        token.challenge.lock()
        ScorerCall.objects.update_or_create({"last": now, "address": address}, token=token, track=track)


def record_use(token: ScorerToken, action: str) -> None:
    audit.record(token.challenge, None, f"The scorer “{token}” {action}")
