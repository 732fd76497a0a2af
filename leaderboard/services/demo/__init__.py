"""Three simulated challenges, with logins to try them."""

import secrets

from django.conf import settings
from django.db import transaction

from leaderboard.models import Challenge, User
from leaderboard.services import boards
from leaderboard.services.bundles import load, source
from leaderboard.services.challenges import baselines
from leaderboard.services.demo import challenges, languages
from leaderboard.services.results import publishing
from leaderboard.services.teams import accounts, membership

ORGANIZER, MEMBER = "organizer@example.org", "team@example.org"


def install() -> str:
    """Add the challenges unless they are there already, and return what to tell the user."""
    logins = {email: secrets.token_hex(6) for email in (ORGANIZER, MEMBER)}
    organizer, member = (_account(email, password) for email, password in logins.items())
    User.objects.filter(pk=organizer.pk).update(may_create_challenges=True)
    files = challenges.open_challenge()
    (settings.DATA / challenges.TRY_ME).write_bytes(files[challenges.TRY_ME])
    with transaction.atomic():
        if not organizer.organized.exists():
            finished = _load(challenges.finished_challenge(), organizer)
            publishing.publish(finished.phases.get(), organizer)
            load.load(source.in_memory(languages.bundle()), organizer)
            membership.join(_load(files, organizer).teams.get(name="Plover"), member)
    return (
        "The demo's data is simulated.\n"
        f"  Organizer:    {ORGANIZER}  password {logins[ORGANIZER]}\n"
        f"  Team member:  {MEMBER}  password {logins[MEMBER]}\n"
        f"  An entry to try uploading: {settings.DATA / challenges.TRY_ME}"
    )


def _account(email: str, password: str) -> User:
    user = accounts.get_or_create(email)
    user.set_password(password)
    user.save()
    return user


def _load(files: challenges.Files, organizer: User) -> Challenge:
    challenge = load.load(source.in_memory(files), organizer)
    for board in filter(baselines.is_available, boards.for_challenge(challenge)):
        baselines.enter_built_in(board, baselines.predict(board))
    return challenge
