"""The Django admin changes nothing that the panel guards."""

import pytest
from django.apps import apps
from django.contrib import admin
from django.urls import reverse

from leaderboard.models import User
from leaderboard.services.teams import accounts
from tests.support import factories


@pytest.fixture
def administrator():
    return factories.logged_in(accounts.make_administrator("admin@example.org"))


def page(row, action="change"):
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_{action}", args=[row.pk])


def test_every_row_but_an_account_can_only_be_read(administrator):
    factories.player(factories.challenge(rules="One\nTwo")).submit()
    models = [model for model in apps.get_models() if admin.site.is_registered(model) and model is not User]
    assert {model._meta.app_label for model in models} == {"leaderboard"}
    for model in models:
        row, before = model.objects.first(), list(model.objects.values())
        assert "View " in administrator.get(page(row)).text
        for action in ("change", "delete"):
            assert administrator.post(page(row, action), {"title": "New", "post": "yes"}).status_code == 403
        assert list(model.objects.values()) == before


def test_an_account_can_be_closed_or_demoted_and_gain_nothing(administrator):
    person, former = User.objects.create_user("a@example.org"), accounts.make_administrator("b@example.org")
    administrator.post(page(person), {"is_superuser": "on", "may_create_challenges": "on"})
    administrator.post(page(former), {"is_active": "on"})
    rights = User.objects.values_list("is_active", "is_superuser", "may_create_challenges")
    assert [rights.get(pk=user.pk) for user in (person, former)] == [
        (False, False, False),
        (True, False, False),
    ]
