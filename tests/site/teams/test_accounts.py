import re

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal import auth as totp
from django.test import Client

from leaderboard.models import User
from leaderboard.services.teams import accounts
from tests.support import factories

EMAIL, PASSWORD = "person@example.org", "a long enough phrase"


@pytest.fixture
def mails(settings, mailoutbox):
    settings.SENDS_MAIL, settings.ACCOUNT_EMAIL_VERIFICATION = True, "mandatory"
    return mailoutbox


@pytest.fixture
def administrator():
    return factories.logged_in(accounts.make_administrator("admin@example.org"))


def sign_up(client, email=EMAIL):
    return client.post("/accounts/signup/", {"email": email, "password1": PASSWORD})


def log_in(client, password=PASSWORD):
    return client.post("/accounts/login/", {"login": EMAIL, "password": password})


def inside(client):
    return "Log out" in client.get("/").text


def link_in(text):
    return re.search(r"/accounts/(confirm-email|password/reset/key)/[^\s\"]+", text)[0]


def set_password(link, password):
    client = Client()
    return client.post(
        client.get(link, follow=True).request["PATH_INFO"],
        dict.fromkeys(["password1", "password2"], password),
    )


def test_without_mail_signing_up_logs_in_and_an_address_is_used_once(client):
    sign_up(client, EMAIL.upper())
    assert inside(client)
    assert EMAIL in client.get("/accounts/email/").text
    assert "already registered" in sign_up(Client()).text


def test_with_mail_an_address_is_verified_through_a_worker(client, mails):
    sign_up(client)
    assert not inside(client)
    assert not mails
    factories.work()
    client.post(link_in(mails[0].body))
    assert inside(client)


def test_with_mail_a_password_is_reset_by_a_mailed_link(client, mails):
    accounts.get_or_create(EMAIL)
    client.post("/accounts/password/reset/", {"email": EMAIL})
    factories.work()
    set_password(link_in(mails[0].body), PASSWORD)
    log_in(client)
    assert inside(client)


def test_an_address_cannot_change_to_another_accounts(mails):
    User.objects.create_user("taken@example.org")
    web = factories.logged_in(accounts.get_or_create(EMAIL))
    assert (
        "already has" in web.post("/accounts/email/", {"action_add": "", "email": "Taken@example.org"}).text
    )
    web.post("/accounts/email/", {"action_add": "", "email": "new@example.org"})
    factories.work()
    web.post(link_in(mails[0].body))
    assert not User.objects.filter(email=EMAIL).exists()


def test_without_mail_an_administrators_link_resets_a_password_once(client, administrator):
    sign_up(client)
    assert (
        "Ask one of its administrators" in Client().post("/accounts/password/reset/", {"email": EMAIL}).text
    )
    link = link_in(administrator.post("/panel/-/people/", {"person": EMAIL, "do": "reset"}).text)
    set_password(link, "another long phrase")
    set_password(link, "a third long phrase")
    assert not inside(client)
    log_in(client, "another long phrase")
    assert inside(client)


def test_an_administrator_alone_lets_others_create_challenges(client, administrator):
    sign_up(client)
    wish = {"person": EMAIL, "do": "allow"}
    assert client.post("/panel/-/people/", wish).status_code == 404
    assert "New challenge" not in client.get("/").text
    assert administrator.get("/panel/-/people/").text.count(">Unverified<") == 1
    administrator.post("/panel/-/people/", wish)
    assert "New challenge" in client.get("/").text


def test_logins_are_throttled(client):
    User.objects.create_user(EMAIL, PASSWORD)
    for _ in range(5):
        log_in(client, "wrong")
    assert "Too many failed" in log_in(client).text
    assert not inside(client)


def test_two_factor_is_optional_outlasts_a_reset_and_can_be_lifted_by_an_administrator(client, administrator):
    sign_up(client)
    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    secret = client.get("/accounts/2fa/totp/activate/").context["form"].secret
    code = totp.format_hotp_value(totp.hotp_value(secret, next(totp.yield_hotp_counters_from_time())))
    client.post("/accounts/2fa/totp/activate/", {"code": code})
    assert Authenticator.objects.exists()
    set_password(link_in(accounts.reset_link(User.objects.get(email=EMAIL))), "another long phrase")
    assert log_in(Client(), "another long phrase").url == "/accounts/2fa/authenticate/"
    administrator.post("/panel/-/people/", {"person": EMAIL, "do": "second-factor"})
    assert log_in(Client(), "another long phrase").url == "/"


def test_without_mail_no_page_offers_to_mail_a_code(client):
    sign_up(client)
    assert "sign-in code" not in client.get("/accounts/2fa/totp/activate/", follow=True).text


def test_an_account_without_a_password_is_told_why_it_cannot_add_a_second_factor():
    web = factories.logged_in(User.objects.create_user(EMAIL))
    response = web.get("/accounts/2fa/totp/activate/", follow=True)
    assert (response.status_code, "set a password" in response.text) == (403, True)


def test_links_in_mail_lead_to_the_public_address_whatever_the_host_header_says(mails, settings):
    settings.ALLOWED_HOSTS, settings.PUBLIC_URL = ["*"], "https://task.example.org"
    for address in (EMAIL, "nobody@example.org"):
        Client(headers={"Host": "other.example"}).post("/accounts/password/reset/", {"email": address})
        sign_up(Client(headers={"Host": "other.example"}))
    Client(headers={"Host": "other.example"}).post("/accounts/password/reset/", {"email": EMAIL})
    factories.work()
    assert len(mails) >= 4
    for mail in mails:
        assert "https://task.example.org/accounts/" in mail.body
        assert "other.example" not in mail.body
