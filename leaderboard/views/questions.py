"""Questions and answers, as teams and visitors see them."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from leaderboard.models.questions import MAX_QUESTION
from leaderboard.services.community import questions
from leaderboard.views.base import find_viewer, page, paged, team_of
from leaderboard.views.forms import errors_shown
from leaderboard.views.panel.forms.fields import TextField


class QuestionForm(forms.Form):
    text = TextField(5, label="Your question", max_length=MAX_QUESTION, required=True)
    in_public = forms.BooleanField(
        label="Ask in public",
        help_text="Everyone can then read it at once, so quote no test data.",
        required=False,
    )


def question_list(request: HttpRequest, challenge: str) -> HttpResponse:
    viewer = find_viewer(request, challenge)
    form = QuestionForm(request.POST if request.method == "POST" else None, label_suffix="")
    if form.is_bound:
        team = team_of(viewer)
        if form.is_valid():
            with errors_shown(form):
                questions.ask(team, **form.cleaned_data)
                messages.success(request, "The organizers have your question. Their answer will appear here.")
                return redirect(request.path)
    rows = paged(request, questions.visible(viewer))
    shown = [questions.show(viewer, each) for each in rows]
    if not viewer.impersonating:
        questions.mark_read(shown)
    return page(request, "challenges/questions.html", viewer, form=form, rows=rows, questions=shown)
