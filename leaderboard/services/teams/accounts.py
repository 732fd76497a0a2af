"""Administrators, what they do for other people, and links that log someone in once."""

from allauth.account.forms import default_token_generator
from allauth.account.models import EmailAddress
from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.core import signing
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse

from leaderboard.models import User
from leaderboard.services.errors import UserError

MAX_ADDRESS = 254
# Not found with `reverse`, which imports every view and so triples the time of `goldboard admin`.
LINK_PATH = "accounts/link"


@transaction.atomic
def get_or_create(email: str) -> User:
    """The account with this address, on the word of whoever runs the server."""
    email = email.strip().lower()
    try:
        validate_email(email)
    except ValidationError as error:
        raise UserError(f"“{email}” is not an e-mail address.") from error
    if len(email) > MAX_ADDRESS:
        raise UserError(f"An e-mail address may have {MAX_ADDRESS} characters.")
    user = User.objects.filter(email=email).first() or User.objects.create_user(email)
    EmailAddress.objects.update_or_create(
        user=user, email=email, defaults={"verified": True, "primary": True}
    )
    return user


@transaction.atomic
def make_administrator(email: str) -> User:
    """Anyone may sign up under an address that is not theirs, so an unproven account loses its password."""
    proven = EmailAddress.objects.filter(email=email.strip().lower(), verified=True).exists()
    user = get_or_create(email)
    if not proven:
        user.set_unusable_password()
        remove_second_factor(user)
        user.socialaccount_set.all().delete()  # type: ignore[attr-defined]
        user.emailaddress_set.exclude(email=user.email).delete()  # type: ignore[attr-defined]
    user.is_superuser = user.is_active = True
    user.save()
    return user


def _signer(user: User) -> signing.TimestampSigner:
    """A token covers the time of the last login, to the microsecond, so logging in spends it."""
    state = f"{user.pk}/{user.email}/{user.password}/{user.last_login}"
    return signing.TimestampSigner(salt=f"goldboard.login/{state}")


def login_link(user: User) -> str:
    token = _signer(user).sign("login")
    return f"{settings.PUBLIC_URL}/{LINK_PATH}/{user.pk}/{token}/"


def user_of_link(user_id: int, token: str) -> User | None:
    try:
        user = User.objects.get(pk=user_id, is_active=True)
        _signer(user).unsign(token, max_age=settings.PASSWORD_RESET_TIMEOUT)
    except (User.DoesNotExist, signing.BadSignature):
        return None
    return user


def list_people(search: str = "") -> QuerySet[User]:
    """With `proven`, if the address is known to be theirs, and `second_factor`."""
    verified = EmailAddress.objects.filter(user=OuterRef("pk"), email=OuterRef("email"), verified=True)
    found = User.objects.filter(email__icontains=search).order_by("email")
    return found.annotate(
        proven=Exists(verified), second_factor=Exists(Authenticator.objects.filter(user=OuterRef("pk")))
    )


def allow_creating(user: User, allowed: bool) -> None:
    User.objects.filter(pk=user.pk).update(may_create_challenges=allowed)


def reset_link(user: User) -> str:
    """Unlike a login link it only sets a password, so a second factor is still asked for."""
    names = {"uidb36": user_pk_to_url_str(user), "key": default_token_generator.make_token(user)}
    return settings.PUBLIC_URL + reverse("account_reset_password_from_key", kwargs=names)


def remove_second_factor(user: User) -> None:
    Authenticator.objects.filter(user=user).delete()
