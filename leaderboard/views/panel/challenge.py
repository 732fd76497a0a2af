"""The panel's front page, and the challenge as a whole: settings, organizers, the log, and viewing as."""

from django.conf import settings as site
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from leaderboard.http import download
from leaderboard.services import audit
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.challenges import alerts, checklist, configuration, organizers
from leaderboard.services.errors import UserError
from leaderboard.views.base import VIEW_AS, paged
from leaderboard.views.panel.base import bound, button, link, panel, saved, show
from leaderboard.views.panel.forms.challenges import ChallengeForm, InvitationForm


@panel
def home(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    steps = checklist.list_steps(viewer.challenge)
    return show(
        request,
        "home",
        viewer,
        steps=steps,
        next_step=checklist.next_step(steps),
        alerts=alerts.list_alerts(viewer.challenge),
        address=site.PUBLIC_URL + viewer.challenge.get_absolute_url(),
    )


@panel
def settings(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    form = bound(request, ChallengeForm, viewer.challenge)

    def save() -> tuple[str, str]:
        configuration.update(viewer.challenge, form.cleaned_data, viewer.user)
        return "Saved.", link(viewer, "home")

    return saved(request, form, save) or show(
        request, "settings", viewer, form=form, deletable=configuration.can_delete(viewer.challenge)
    )


@panel
def visibility(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    if request.method != "POST":
        return show(request, "visibility", viewer)
    draft = request.POST.get("draft") != "no"
    configuration.update(viewer.challenge, {"draft": draft}, viewer.user)
    messages.success(request, "The challenge is a draft again." if draft else "The challenge is public.")
    return redirect(link(viewer, "home"))


@panel
@require_POST
def delete(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    configuration.delete(viewer.challenge)
    messages.success(request, "The draft is deleted.")
    return redirect("home")


@panel
def organizer_list(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    form = bound(request, InvitationForm)

    def invite() -> tuple[str, str]:
        organizers.invite(viewer.challenge, form.cleaned_data["name"], viewer.user)
        return "Send the link to that person alone.", request.path

    return saved(request, form, invite) or show(
        request,
        "organizers",
        viewer,
        form=form,
        invitations=organizers.list_invitations().filter(challenge=viewer.challenge),
        days=organizers.INVITATION_DAYS,
        site=site.PUBLIC_URL,
    )


@button
def revoke_invitation(request: HttpRequest, viewer: Viewer, invitation: str) -> str:
    organizers.revoke(get_object_or_404(viewer.challenge.invitations, secret=invitation), viewer.user)
    return "The link no longer works."


@panel
@require_POST
def remove_organizer(request: HttpRequest, viewer: Viewer, user_id: int) -> HttpResponse:
    person = get_object_or_404(viewer.challenge.organizers, pk=user_id)
    try:
        organizers.remove(viewer.challenge, person, viewer.user)
    except UserError as error:
        messages.error(request, str(error))
        return redirect(link(viewer, "organizers"))
    messages.success(request, f"{person} is no longer an organizer.")
    return redirect("home" if person == viewer.user else link(viewer, "organizers"))


@panel
def log(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    return show(request, "log", viewer, rows=paged(request, viewer.challenge.audit.select_related("user")))


@panel
def log_csv(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    return download(audit.export_csv(viewer.challenge))


@panel
@require_POST
def view_as(request: HttpRequest, viewer: Viewer, team: str = "") -> HttpResponse:
    challenge = viewer.challenge
    whom = f"the team “{get_object_or_404(challenge.teams, public_id=team)}”" if team else "the public"
    audit.record(challenge, viewer.user, f"Viewed the challenge as {whom}")
    request.session[VIEW_AS] = request.session.get(VIEW_AS, {}) | {challenge.slug: team}
    return redirect("team" if team else "challenge", challenge.slug)


@panel
@require_POST
def stop_viewing(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    viewing = request.session.get(VIEW_AS, {})
    request.session[VIEW_AS] = {slug: team for slug, team in viewing.items() if slug != viewer.challenge.slug}
    return redirect(link(viewer, "home"))
