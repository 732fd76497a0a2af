"""Registering, joining, and a team's own page."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme

from leaderboard.models import Entry, Team, User
from leaderboard.services import boards
from leaderboard.services.access import quotas
from leaderboard.services.access.visibility import BoardAccess, Viewer
from leaderboard.services.entries import detail
from leaderboard.services.teams import membership
from leaderboard.views.base import action, find_viewer, page, team_of
from leaderboard.views.forms import JoinForm, RegistrationForm, errors_shown


def _member(request: HttpRequest, challenge: str) -> tuple[Team, User]:
    viewer = find_viewer(request, challenge)
    team = team_of(viewer)
    assert viewer.user is not None
    return team, viewer.user


@login_required
def team(request: HttpRequest, challenge: str) -> HttpResponse:
    viewer = find_viewer(request, challenge)
    return _team_page(request, viewer) if viewer.team else _register(request, viewer)


def _team_page(request: HttpRequest, viewer: Viewer, token: str = "") -> HttpResponse:
    own = team_of(viewer)
    sections = []
    for board in boards.for_challenge(viewer.challenge):
        entries = detail.list_own_entries(BoardAccess(viewer, board))
        if entries or board.phase.state != "upcoming":
            sections.append({"board": board, "entries": entries, "quota": quotas.get_quota(own, board)})
    waiting = own.entries.filter(status__in=Entry.WAITING).exists()
    members = own.members.select_related("user")
    return page(
        request,
        "teams/team.html",
        viewer,
        team=own,
        sections=sections,
        members=members,
        token=token,
        tokens=own.tokens.select_related("user"),
        waiting=waiting,
        can_leave=membership.can_leave(own),
    )


def _register(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    form = RegistrationForm(viewer.challenge, request.POST or None)
    if viewer.user and form.is_valid():
        with errors_shown(form):
            made = membership.register(
                viewer.challenge, viewer.user, form.cleaned_data["name"], form.answers()
            )
            messages.success(
                request,
                "Your team is registered." if made.approved else "Your request is with the organizers.",
            )
            wanted = request.GET.get("next", "")
            return redirect(
                wanted if made.approved and url_has_allowed_host_and_scheme(wanted, None) else request.path
            )
    return page(request, "teams/register.html", viewer, form=form)


def join(request: HttpRequest, challenge: str, invitation: str) -> HttpResponse:
    viewer = find_viewer(request, challenge)
    invited = viewer.challenge.teams.filter(invitation=invitation).first()
    if invited is None:
        return page(request, "teams/join.html", viewer, status=404)
    if viewer.team == invited:
        return redirect("team", challenge)
    form = JoinForm(viewer.challenge, request.POST if request.method == "POST" else None)
    if viewer.user and form.is_valid():
        with errors_shown(form):
            membership.join(invited, viewer.user)
            messages.success(request, "You have joined the team.")
            return redirect("team", challenge)
    return page(
        request,
        "teams/join.html",
        viewer,
        form=form,
        invited=invited,
        can_leave=membership.can_leave(invited),
    )


@login_required
def issue_token(request: HttpRequest, challenge: str) -> HttpResponse:
    """The token is shown in this one answer, and is kept nowhere."""
    viewer = find_viewer(request, challenge)
    if request.method != "POST":
        return redirect("team", challenge)
    # Django masks the CSRF token anew for each page, so only a reload or a second click repeats it.
    name, key = request.POST.get("name", ""), request.POST.get("csrfmiddlewaretoken", "")
    response = _team_page(request, viewer, membership.issue_token(team_of(viewer), name, viewer.user, key))
    response["Cache-Control"] = "no-store"
    return response


@action
def revoke_token(request: HttpRequest, challenge: str, token: str) -> str:
    get_object_or_404(_member(request, challenge)[0].tokens, public_id=token).delete()
    return "The token is revoked."


@action
def accept_rules(request: HttpRequest, challenge: str) -> str:
    membership.accept_rules(*_member(request, challenge))
    return "Your acceptance is recorded."


@action
def renew_invitation(request: HttpRequest, challenge: str) -> str:
    membership.renew_invitation(_member(request, challenge)[0])
    return "There is a new invitation link, and the old one no longer works."


@action
def reveal(request: HttpRequest, challenge: str) -> str:
    revealed = request.POST.get("revealed") == "yes"
    membership.reveal(_member(request, challenge)[0], revealed)
    return "Boards now show your team's name." if revealed else "Your team is anonymous again."


@action
def leave(request: HttpRequest, challenge: str) -> str:
    own, user = _member(request, challenge)
    membership.leave(own.members.get(user=user))
    return "You have left the team."
