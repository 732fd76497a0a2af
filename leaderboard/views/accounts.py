"""Where this site's accounts differ from allauth's: workers send the mail, and there may be none."""

from typing import Any

from allauth.account import views
from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import AddEmailForm
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from leaderboard.models import User
from leaderboard.services import mail


class Adapter(DefaultAccountAdapter):
    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        """Not back to the form, which would ask someone who has just set a password to change it."""
        return reverse("home")

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """A slow or broken mail server then never stalls a sign-up."""
        if settings.SENDS_MAIL:
            # allauth builds its links from the Host header, which whoever asks for the mail can choose.
            asked = self.request.build_absolute_uri("/")
            links = {
                name: f"{settings.PUBLIC_URL}/{link.removeprefix(asked)}"
                for name, link in context.items()
                if isinstance(link, str) and link.startswith(asked)
            }
            letter = self.render_mail(
                template_prefix,
                email,
                {
                    "email": email,
                    "site": settings.PUBLIC_URL,
                    "current_site": {"name": "Goldboard", "domain": settings.PUBLIC_URL},
                    **context,
                    **links,
                },
            )
            mail.send([email], letter.subject, letter.body)


class ChangeAddressForm(AddEmailForm):
    def clean_email(self) -> str:
        """allauth would let two accounts have one address until it is verified. The database does not."""
        address = super().clean_email()
        if User.objects.filter(email=address).exists():
            raise ValidationError("An account already has this address.")
        return address


@login_required
def address(request: HttpRequest) -> HttpResponse:
    """Without mail, a new address could never be verified."""
    return views.email(request) if settings.SENDS_MAIL else render(request, "account/address.html")


def reset_password(request: HttpRequest) -> HttpResponse:
    if settings.SENDS_MAIL:
        return views.password_reset(request)
    return render(request, "account/ask_administrator.html")
