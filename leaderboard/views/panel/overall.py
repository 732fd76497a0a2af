"""Overall rankings."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path

from leaderboard.models import Track
from leaderboard.models.overall import OverallRanking
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.challenges import overall_rankings
from leaderboard.views.panel.base import bound, button, link, panel, saved, show
from leaderboard.views.panel.forms.base import Form


class OverallForm(Form):
    title = forms.CharField(max_length=200, initial="Overall", help_text="The name of its tab.")
    by = forms.ChoiceField(
        label="Rank by",
        choices=OverallRanking.By.choices,
        help_text="Only a mean of the metrics has intervals and tests. Ranks suit unlike metrics.",
    )

    def __init__(self, ranking: OverallRanking, **sent: Any) -> None:
        super().__init__(ranking if ranking.pk else None, **sent)
        self.tracks = {f"weight-{track.slug}": track for track in ranking.challenge.tracks.all()}
        weights = dict(ranking.terms.values_list("track", "weight")) if ranking.pk else {}
        for name, track in self.tracks.items():
            self.fields[name] = forms.FloatField(label=track.title, min_value=0, required=False)
            self.initial[name] = f"{weights.get(track.pk, 0) if ranking.pk else 1:.15g}"
        self.starts = dict.fromkeys(list(self.tracks)[:1], "The weight of each track; 0 leaves it out")

    def get_weights(self) -> dict[Track, float]:
        return {track: weight for name, track in self.tracks.items() if (weight := self.cleaned_data[name])}


@panel
def edit(request: HttpRequest, viewer: Viewer, overall: str = "") -> HttpResponse:
    challenge = viewer.challenge
    row = (
        get_object_or_404(challenge.overall_rankings, slug=overall)
        if overall
        else OverallRanking(challenge=challenge)
    )
    form, back = bound(request, OverallForm, row), link(viewer, "setup")

    def save() -> tuple[str, str]:
        values = {name: form.cleaned_data[name] for name in ("title", "by")}
        overall_rankings.save(row, values, form.get_weights(), viewer.user)
        return (
            "The overall ranking is saved. It has a tab as soon as all its tracks have gold in one phase.",
            back,
        )

    return saved(request, form, save) or show(
        request,
        "form",
        viewer,
        form=form,
        title="Edit an overall ranking" if overall else "Add an overall ranking",
        intro="It combines each team's counting entry on several tracks. Whoever sees their scores sees it.",
        back=back,
    )


@button
def delete(request: HttpRequest, viewer: Viewer, overall: str) -> str:
    overall_rankings.delete(get_object_or_404(viewer.challenge.overall_rankings, slug=overall), viewer.user)
    return "The overall ranking is deleted."


urlpatterns = [
    path("new-overall/", edit, name="panel-new-overall"),
    path("overall/<overall>/", edit, name="panel-overall"),
    path("overall/<overall>/delete/", delete, name="panel-delete-overall"),
]
