"""A challenge's own dates."""

from datetime import datetime, time
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from leaderboard.models import Milestone
from leaderboard.models.time_zones import get_zone
from leaderboard.services import editing
from leaderboard.services.access.visibility import Viewer
from leaderboard.views.panel.base import bound, button, link, panel, saved, show
from leaderboard.views.panel.forms import dates
from leaderboard.views.panel.forms.base import Form


class MilestoneForm(Form):
    title = forms.CharField(max_length=200, help_text="Such as “Papers due”.")
    day = forms.DateField(
        input_formats=["%Y-%m-%d"],
        widget=forms.TextInput({"type": "date"}),
        validators=[
            MinValueValidator(datetime(1900, 1, 1).date()),
            MaxValueValidator(datetime(2999, 12, 31).date()),
        ],
        error_messages={"invalid": "Give a date such as 2027-03-14."},
    )
    clock = forms.TimeField(
        label="Time of day (optional)",
        help_text="Leave it empty for something that lasts all day, such as a workshop.",
        widget=forms.TextInput({"type": "time"}),
        required=False,
    )
    time_zone = dates.ZoneField()

    def __init__(self, milestone: Milestone, **sent: Any) -> None:
        super().__init__(milestone if milestone.pk else None, **sent)
        self.before = milestone.at if milestone.pk else None
        if milestone.pk:
            self.fields["time_zone"].offer(milestone.time_zone)  # type: ignore[attr-defined]
            day, _, clock = dates.clock(milestone.at, milestone.time_zone).partition("T")
            self.initial.update(day=day, clock="" if milestone.all_day else clock)

    def values(self) -> dict[str, Any]:
        data = self.cleaned_data
        zone, all_day = data["time_zone"], data["clock"] is None
        if all_day:
            at: datetime | None = datetime.combine(data["day"], time(), get_zone(zone))
        else:
            at = dates.instant(datetime.combine(data["day"], data["clock"]), zone, self.before)
        return {"title": data["title"], "at": at, "all_day": all_day, "time_zone": zone}


def _milestone(viewer: Viewer, milestone: str) -> Milestone:
    return get_object_or_404(viewer.challenge.milestones, public_id=milestone)


@panel
def milestone(request: HttpRequest, viewer: Viewer, milestone: str = "") -> HttpResponse:
    row = _milestone(viewer, milestone) if milestone else Milestone(challenge=viewer.challenge)
    form, back = bound(request, MilestoneForm, row), link(viewer, "pages")

    def save() -> tuple[str, str]:
        editing.save(row, "date", form.values(), viewer.user)
        return "The date is on the challenge's timeline and in its calendar feed.", back

    title = "Edit a date" if milestone else "Add a date"
    return saved(request, form, save) or show(request, "form", viewer, form=form, title=title, back=back)


@button
def delete(request: HttpRequest, viewer: Viewer, milestone: str) -> str:
    editing.delete(_milestone(viewer, milestone), "date", viewer.user)
    return "The date is deleted."
