"""Answering teams' questions."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from leaderboard.models import Question
from leaderboard.models.questions import MAX_QUESTION
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.community import questions
from leaderboard.views.base import paged
from leaderboard.views.panel.base import bound, link, panel, saved, show
from leaderboard.views.panel.forms.base import Form
from leaderboard.views.panel.forms.fields import TextField


class AnswerForm(Form):
    answer = TextField(8, help_text="In Markdown.", max_length=4 * MAX_QUESTION)
    public = forms.BooleanField(
        label="Everyone can read the question and the answer",
        help_text="A question that was asked in private appears without the team's name.",
        required=False,
    )
    public_text = TextField(
        3,
        label="The question as others read it (optional)",
        help_text="Reword it if it gives away the team or test data. The team is then not named.",
        max_length=MAX_QUESTION,
    )
    pinned = forms.BooleanField(label="Pin it to the top", required=False)


def _question(viewer: Viewer, question: str) -> Question:
    return get_object_or_404(viewer.challenge.team_questions, public_id=question)


@panel
def question_list(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    waiting_first = questions.visible(viewer).order_by(F("answered").desc(nulls_first=True), "created")
    return show(request, "questions", viewer, rows=paged(request, waiting_first))


@panel
def question(request: HttpRequest, viewer: Viewer, question: str) -> HttpResponse:
    row = _question(viewer, question)
    form = bound(request, AnswerForm, row)

    def save() -> tuple[str, str]:
        try:
            questions.answer(row, form.cleaned_data, viewer.user, name_checked="name_checked" in request.POST)
        except questions.NamesAsker:
            context["names_asker"] = True
            raise
        return "Saved.", link(viewer, "questions")

    context: dict[str, Any] = {"form": form, "question": row, "names_asker": False}
    return saved(request, form, save) or show(request, "question", viewer, **context)


@panel
@require_POST
def remove(request: HttpRequest, viewer: Viewer, question: str) -> HttpResponse:
    questions.remove(_question(viewer, question), viewer.user)
    messages.success(request, "The question is removed.")
    return redirect(link(viewer, "questions"))
