"""The organizers' own pages, and announcements."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import pluralize

from leaderboard.models import Announcement, Page
from leaderboard.services import editing
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.challenges import configuration
from leaderboard.views.panel.base import bound, button, link, panel, saved, show
from leaderboard.views.panel.forms.challenges import TextForm


@panel
def pages(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    return show(request, "pages", viewer)


@panel
def page(request: HttpRequest, viewer: Viewer, slug: str = "") -> HttpResponse:
    row = get_object_or_404(viewer.challenge.pages, slug=slug) if slug else Page(challenge=viewer.challenge)
    form, back = bound(request, TextForm, row), link(viewer, "pages")

    def save() -> tuple[str, str]:
        configuration.save_page(row, form.cleaned_data, viewer.user)
        return "The page is saved, and has a tab in the challenge's menu.", back

    title = "Edit a page" if slug else "Add a page"
    return saved(request, form, save) or show(request, "form", viewer, form=form, title=title, back=back)


@panel
def announcement(request: HttpRequest, viewer: Viewer, number: int | None = None) -> HttpResponse:
    challenge, new = viewer.challenge, number is None
    row = Announcement(challenge=challenge) if new else get_object_or_404(challenge.announcements, pk=number)
    form, back = bound(request, TextForm, row), link(viewer, "pages")

    def save() -> tuple[str, str]:
        readers = configuration.save_announcement(row, form.cleaned_data, viewer.user)
        mailed = (
            f", and is being mailed to {readers:,} {pluralize(readers, 'person,people')}" if readers else ""
        )
        return f"The announcement is on the challenge's front page{mailed}.", back

    mailing = new and settings.SENDS_MAIL and not challenge.draft
    return saved(request, form, save) or show(
        request,
        "form",
        viewer,
        form=form,
        title="Make an announcement" if new else "Edit an announcement",
        intro="It is also mailed to every approved or waiting team." if mailing else "It is not mailed.",
        submit="Announce" if new else "Save",
        back=back,
    )


@button
def delete_page(request: HttpRequest, viewer: Viewer, slug: str) -> str:
    editing.delete(get_object_or_404(viewer.challenge.pages, slug=slug), "page", viewer.user)
    return "The page is deleted."


@button
def delete_announcement(request: HttpRequest, viewer: Viewer, number: int) -> str:
    editing.delete(get_object_or_404(viewer.challenge.announcements, pk=number), "announcement", viewer.user)
    return "The announcement is deleted."
