"""A team's links to its system paper and its code."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from leaderboard.services.community import papers
from leaderboard.services.errors import UserError
from leaderboard.views.base import find_viewer, page, team_of


class LinkField(forms.CharField):
    def __init__(self, label: str, help_text: str) -> None:
        widget = forms.TextInput({"inputmode": "url"})
        super().__init__(label=label, help_text=help_text, required=False, widget=widget)

    def clean(self, value: str) -> str:
        try:
            return papers.clean_link(super().clean(value))
        except UserError as error:
            raise forms.ValidationError(str(error)) from error


class LinksForm(forms.Form):
    paper_url = LinkField("System paper", "A web address or a DOI.")
    code_url = LinkField("Code", "A web address.")


@login_required
def links(request: HttpRequest, challenge: str) -> HttpResponse:
    viewer = find_viewer(request, challenge)
    team = team_of(viewer)
    form = LinksForm(request.POST if request.method == "POST" else None, initial=vars(team), label_suffix="")
    if form.is_valid():
        papers.save(team, **form.cleaned_data)
        messages.success(request, "The links are saved.")
        return redirect("team", challenge)
    unranked = viewer.challenge.phases.filter(unranked_teams=team)
    return page(request, "challenges/paper.html", viewer, form=form, unranked=unranked)
