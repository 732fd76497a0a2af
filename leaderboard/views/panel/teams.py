"""The list of teams, and one team."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from leaderboard.http import download
from leaderboard.models import Team
from leaderboard.services import boards
from leaderboard.services.access import quotas
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.entries import moderation
from leaderboard.services.errors import Conflict, UserError
from leaderboard.services.teams import decisions, listing
from leaderboard.views.base import paged
from leaderboard.views.panel.base import bound, button, link, panel, saved, show
from leaderboard.views.panel.forms.teams import GrantForm, MailForm, NewTeamForm, StatusForm, TeamSearch


def _wanted(request: HttpRequest, viewer: Viewer) -> listing.Filter:
    return listing.Filter(**TeamSearch(viewer.challenge, request.GET).wanted())


def _team(viewer: Viewer, team: str) -> Team:
    return get_object_or_404(viewer.challenge.teams, public_id=team)


@panel
def teams(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    challenge, search = viewer.challenge, TeamSearch(viewer.challenge, request.GET)
    found = listing.find_teams(challenge, listing.Filter(**search.wanted()))
    rows = paged(request, listing.with_members(found))
    return show(
        request,
        "teams",
        viewer,
        search=search,
        rows=rows,
        progress=listing.progress(challenge, list(rows)),
        waiting=list(found.filter(status=Team.Status.PENDING).values_list("public_id", flat=True)),
    )


@panel
def teams_csv(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    return download(listing.download(viewer.challenge, _wanted(request, viewer), viewer.user))


@button
def decide(request: HttpRequest, viewer: Viewer) -> str:
    """Teams are named as "id:status", so that a decision holds only for what the page showed."""
    challenge, form = viewer.challenge, bound(request, StatusForm)
    ticked = " ".join(request.POST.getlist("team")).replace("\0", "").split()
    shown = dict(each.partition(":")[::2] for each in ticked)
    if not form.is_valid():
        raise UserError("Choose what to do, with a reason of at most 500 characters.")
    if not shown:
        raise UserError("Tick at least one team first.")
    status, chosen = form.cleaned_data["status"], challenge.teams.filter(public_id__in=shown)
    if stale := [f"“{team}”" for team in chosen if shown[team.public_id] not in ("", team.status)]:
        names = ", ".join(stale)
        raise Conflict(f"Nothing was done, because the status of {names} changed after you opened the page.")
    changed = decisions.set_status(challenge, chosen, status, form.cleaned_data["reason"], viewer.user)
    frozen = chosen.filter(entries__board__phase__published__isnull=False).exists()
    note = " Published results stay as they are, unless you retract and publish them again." if frozen else ""
    return f"{changed:,} team{pluralize(changed, ' is,s are')} now {status}.{note}"


@panel
def new_team(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    form = bound(request, NewTeamForm)

    def save() -> tuple[str, str]:
        made = decisions.add(viewer.challenge, form.cleaned_data["name"], viewer.user)
        return "The team is approved. Send its members the invitation link.", link(
            viewer, "team", made.public_id
        )

    return saved(request, form, save) or show(
        request, "form", viewer, form=form, title="Add a team", back=link(viewer, "teams")
    )


@panel
def mail(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    form, chosen = bound(request, MailForm), listing.find_teams(viewer.challenge, _wanted(request, viewer))

    def send() -> tuple[str, str]:
        readers = decisions.write_to(viewer.challenge, chosen, **form.cleaned_data, by=viewer.user)
        return f"It is on its way to {readers:,} {pluralize(readers, 'person,people')}.", link(
            viewer, "teams"
        )

    return saved(request, form, send) or show(
        request,
        "mail",
        viewer,
        form=form,
        addresses=listing.list_addresses(chosen),
        sends_mail=settings.SENDS_MAIL,
    )


@panel
def team(request: HttpRequest, viewer: Viewer, team: str) -> HttpResponse:
    found = _team(viewer, team)
    form = bound(request, GrantForm, found)

    def grant() -> tuple[str, str]:
        decisions.grant(form.grant(), viewer.user)
        return "Granted.", request.path

    rows = paged(request, moderation.find_entries(viewer.challenge).filter(team=found))
    return saved(request, form, grant) or show(
        request,
        "team",
        viewer,
        team=found,
        form=form,
        members=found.members.select_related("user"),
        grants=found.grants.select_related("phase", "track"),
        board_quotas=[
            (board, quotas.get_quota(found, board)) for board in boards.for_challenge(viewer.challenge)
        ],
        rows=rows,
        listed=moderation.find_copies(viewer.challenge, list(rows)),
        site=settings.PUBLIC_URL,
    )


@button
def revoke_grant(request: HttpRequest, viewer: Viewer, team: str, number: int) -> str:
    decisions.revoke(get_object_or_404(_team(viewer, team).grants, pk=number), viewer.user)
    return "The grant is taken back. Entries that used it stay."


@button
def remove_member(request: HttpRequest, viewer: Viewer, team: str, user_id: int) -> str:
    decisions.remove_member(get_object_or_404(_team(viewer, team).members, user=user_id), viewer.user)
    return "The member is removed with their API tokens, and the team has a new invitation link."


@panel
@require_POST
def delete(request: HttpRequest, viewer: Viewer, team: str) -> HttpResponse:
    decisions.delete(_team(viewer, team), viewer.user)
    messages.success(request, "The team is deleted.")
    return redirect(link(viewer, "teams"))
