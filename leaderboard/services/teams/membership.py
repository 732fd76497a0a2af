"""Registering a team, joining it, and its API tokens."""

import hashlib
import secrets
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.db import OperationalError, transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from leaderboard.models import Challenge, Entry, Member, Team, Token, User
from leaderboard.models.names import random_id
from leaderboard.services import boards
from leaderboard.services.errors import Conflict, Forbidden, UserError

MAX_NAME = 80
MAX_TOKENS = 20
PREFIX_LENGTH = len("gb_") + 6
# A live run sends many requests a second, and each write would wait for the database.
USE_RECORDED_EVERY = timedelta(minutes=1)


def clean_name(name: str) -> str:
    return " ".join("".join(c for c in name if c.isprintable() or c.isspace()).split())


def fold_name(name: str) -> str:
    """Names that differ only in case, width or spacing are the same name."""
    return unicodedata.normalize("NFKC", clean_name(name)).casefold()


def find_by_name(challenge: Challenge, name: str) -> Team | None:
    ids = {fold_name(taken): pk for pk, taken in challenge.teams.values_list("pk", "name")}
    return challenge.teams.filter(pk=ids.get(fold_name(name), 0)).first()


def add(challenge: Challenge, name: str, **fields: Any) -> Team:
    return add_all(challenge, [{"name": name, **fields}])[0]


@transaction.atomic
def add_all(challenge: Challenge, wanted: Sequence[Mapping[str, Any]]) -> list[Team]:
    """Add teams, whatever the rules of registration. They are approved unless their fields say otherwise."""
    challenge.lock()
    defaults = {"challenge": challenge, "status": Team.Status.APPROVED, "accepted_rules": challenge.rules}
    teams = [Team(**{**defaults, **fields, "name": clean_name(fields["name"])}) for fields in wanted]
    present = dict(challenge.teams.values_list("number", "name"))
    names = set(map(fold_name, present.values()))
    numbers = _draw_numbers({*present, *(team.number for team in teams)}, len(present) + len(teams))
    for team in teams:
        if not 0 < len(team.name) <= MAX_NAME:
            raise UserError(f"A team needs a name of 1 to {MAX_NAME} characters.")
        if fold_name(team.name) in names:
            raise Conflict(f"This challenge already has a team named “{team}”.")
        names.add(fold_name(team.name))
        team.number = team.number or next(numbers)
    return Team.objects.bulk_create(teams)


def _draw_numbers(taken: set[int], teams: int) -> Iterator[int]:
    """At random, with enough digits that at most half of all numbers are in use."""
    limit = 10 ** len(str(max(10, 2 * teams)))
    while True:
        if (number := 1 + secrets.randbelow(limit - 1)) not in taken:
            taken.add(number)
            yield number


@transaction.atomic
def register(challenge: Challenge, user: User, name: str, answers: Mapping[str, str]) -> Team:
    """The user has accepted the rules, and founds a team."""
    if challenge.registration == Challenge.Registration.CLOSED:
        raise Forbidden("Registration for this challenge is closed.")
    at_once = challenge.registration == Challenge.Registration.OPEN
    team = add(
        challenge,
        name,
        answers=dict(answers),
        status=Team.Status.APPROVED if at_once else Team.Status.PENDING,
    )
    join(team, user)
    return team


@transaction.atomic
def join(team: Team, user: User) -> None:
    """The user has accepted the rules, and an invitation."""
    challenge = team.challenge
    challenge.lock()
    if member := Member.objects.filter(challenge=challenge, user=user).first():
        raise Conflict(f"You are already in the team “{member.team}”, and each person can be in only one.")
    if challenge.max_team_size and team.members.count() >= challenge.max_team_size:
        raise Conflict(f"This team is full: a team may have {challenge.max_team_size} members.")
    Member.objects.create(team=team, user=user, challenge=challenge)
    accept_rules(team, user)


def can_leave(team: Team) -> bool:
    """Someone who leaves after the team has entered could found another, and so double their quota.

    A file that was refused, and never scored, is no entry.
    """
    refused = team.entries.filter(status=Entry.Status.INVALID, live=False, number=None)
    return team.status != Team.Status.DISQUALIFIED and not team.entries.exclude(pk__in=refused).exists()


@transaction.atomic
def leave(member: Member) -> None:
    team = member.team
    team.challenge.lock()
    if not can_leave(team):
        raise Forbidden("Your team has entered already, so only the organizers can change its members.")
    remove(member)
    if not team.members.exists():
        team.entries.all().delete()
        team.delete()


def remove(member: Member) -> None:
    """Take someone out of their team, with every key that they held."""
    member.team.tokens.filter(user=member.user).delete()
    renew_invitation(member.team)
    member.delete()


def accept_rules(team: Team, user: User) -> None:
    Team.objects.filter(pk=team.pk).update(accepted_rules=team.challenge.rules)
    team.members.filter(user=user).update(accepted=timezone.now())


def renew_invitation(team: Team) -> None:
    Team.objects.filter(pk=team.pk).update(invitation=random_id())


@transaction.atomic
def reveal(team: Team, revealed: bool) -> None:
    team.challenge.lock()
    Team.objects.filter(pk=team.pk).update(revealed=revealed)
    boards.invalidate_all(team.challenge)


def hash_token(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _derive_token(request_key: str, created: datetime) -> str:
    """The key is stored nowhere. With the time, a token that was revoked cannot be made again."""
    digest = salted_hmac(__name__, f"{request_key}/{created.timestamp()}", algorithm="sha256")
    return f"gb_{digest.hexdigest()[:48]}"


@transaction.atomic
def issue_token(team: Team, name: str, user: User | None = None, request_key: str = "") -> str:
    """Returns the token. Only the same request, as when its page is reloaded, gives it again."""
    team.challenge.lock()
    name, request_key = clean_name(name)[:MAX_NAME] or "Token", request_key or random_id()
    for earlier in team.tokens.filter(user=user, name=name):
        if earlier.sha256 == hash_token(secret := _derive_token(request_key, earlier.created)):
            return secret
    if team.tokens.count() >= MAX_TOKENS:
        raise Conflict(f"A team may hold {MAX_TOKENS} tokens. Revoke one first.")
    now = timezone.now()
    secret = _derive_token(request_key, now)
    team.tokens.create(
        user=user, name=name, sha256=hash_token(secret), prefix=secret[:PREFIX_LENGTH], created=now
    )
    return secret


def authenticate_token(secret: str) -> Token | None:
    usable = Token.objects.filter(Q(user=None) | Q(user__is_active=True), sha256=hash_token(secret))
    token, now = next(iter(usable.select_related("team__challenge", "user").order_by()), None), timezone.now()
    if token and (token.last_used is None or now - token.last_used > USE_RECORDED_EVERY):
        with suppress(OperationalError):  # With a full disk, a team can still read.
            Token.objects.filter(pk=token.pk).update(last_used=now, prefix=secret[:PREFIX_LENGTH])
    return token
