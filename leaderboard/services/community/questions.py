"""Teams' questions and the organizers' answers: who may ask, who reads what, and who is told."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date

from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator

from leaderboard.models import Challenge, Question, Team, User
from leaderboard.services import audit, editing, mail
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.editing import Values
from leaderboard.services.errors import Conflict, Forbidden, TooMany, UserError

MAX_UNANSWERED = 10


class NamesAsker(Conflict):
    """A text that others would read names the team whose name is to be left out."""


@dataclass(frozen=True)
class ShownQuestion:
    """A question as one viewer may read it."""

    id: str
    text: str
    asker: str
    own: bool
    date: date
    answer: str
    new: bool
    public: bool
    pinned: bool
    published_as: str
    """For its team and the organizers: the wording that others read instead."""


def visible(viewer: Viewer) -> QuerySet[Question]:
    found = viewer.challenge.team_questions.select_related("team")
    if viewer.organizer:
        return found
    return found.filter(Q(public=True) | Q(team=viewer.team) if viewer.team else Q(public=True))


def _public_name(challenge: Challenge, question: Question) -> str:
    """Never "Team 3": a question's style or content would then say whose scores those are."""
    team = question.team
    if team is None or not question.asked_in_public or question.public_text:
        return ""
    return team.name if Viewer(challenge).sees_name(team.pk, team.revealed) else ""


def show(viewer: Viewer, question: Question) -> ShownQuestion:
    own = question.team_id is not None and viewer.owns(question.team_id)
    inside = own or viewer.organizer
    return ShownQuestion(
        id=question.public_id,
        text=question.text if inside else question.public_text or question.text,
        asker=str(question.team or "") if inside else _public_name(viewer.challenge, question),
        own=own,
        date=question.created.date(),
        answer=question.answer,
        new=own and bool(question.answer) and not question.answer_read,
        public=question.public,
        pinned=question.pinned,
        published_as=question.public_text if inside and question.public else "",
    )


def unanswered(challenge: Challenge) -> QuerySet[Question]:
    return challenge.team_questions.filter(answer="", team__isnull=False)


def unread(team: Team) -> QuerySet[Question]:
    return team.questions.filter(answer_read=False).exclude(answer="")


def mark_read(shown: list[ShownQuestion]) -> None:
    for each in shown:
        if each.new:  # By its text too, since the answer may have changed meanwhile.
            Question.objects.filter(public_id=each.id, answer=each.answer).update(answer_read=True)


@transaction.atomic
def ask(team: Team, text: str, *, in_public: bool) -> Question:
    challenge = team.challenge
    challenge.lock()
    if in_public and not team.approved:
        raise Forbidden("Only an approved team can ask in public. You can ask in private.")
    waiting = unanswered(challenge).filter(team=team)
    if repeated := waiting.filter(text=text, asked_in_public=in_public).first():
        return repeated
    if waiting.count() >= MAX_UNANSWERED:
        raise TooMany(f"Your team has {MAX_UNANSWERED} questions without an answer. Wait for the organizers.")
    question = team.questions.create(
        challenge=challenge, text=text, asked_in_public=in_public, public=in_public
    )
    mail.to_people(
        challenge,
        challenge.organizers.all(),
        "A team has a question",
        f"{team} asks in {'public' if in_public else 'private'}:\n\n{text}",
        reverse("panel-question", args=[challenge.slug, question.public_id]),
        optional=True,
    )
    return question


@transaction.atomic
def answer(question: Question, values: Values, by: User | None, *, name_checked: bool = False) -> None:
    """`values` has the fields answer, public, public_text and pinned."""
    challenge = question.challenge
    challenge.lock()
    question = editing.reload(question, values)
    changes = editing.apply(question, values)
    if question.public and not question.asked_in_public and not question.answer:
        raise UserError("A private question is published only with its answer. Write one first.")
    if question.public and not name_checked and changes.keys() - {"pinned"}:
        _refuse_naming(question)
    if "answer" in changes:
        question.answered, question.answer_read = timezone.now() if question.answer else None, False
    question.save()
    editing.record(challenge, by, f"the question {_quoted(question)}", changes)
    if question.answer and ("answer" in changes or ("public" in changes and question.public)):
        text = f"You asked:\n\n{question.text}\n\nThe organizers answer:\n\n{question.answer}"
        if question.public and not question.asked_in_public:
            text += "\n\nThey have published the answer, without your team's name."
        _tell_team(question, "Your question has an answer", text)


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _refuse_naming(question: Question) -> None:
    team, challenge = question.team, question.challenge
    if team is None or _public_name(challenge, question):
        return
    names = [team.name, *team.members.values_list("user__email", flat=True)]
    names += [f"Team {team.number}", f"team{team.number}"] if challenge.anonymous else []
    text = _fold(f"{question.public_text or question.text}\n{question.answer}")
    for name in names:
        # Only Latin letters and digits extend a word, since Chinese has no spaces around a name.
        if re.search(rf"(?<![a-z0-9]){re.escape(_fold(name))}(?![a-z0-9])", text):
            raise NamesAsker(
                f"Nothing was saved, because others would read “{name}”, and so learn who asked. "
                "Give the question another wording, or change the answer."
            )


@transaction.atomic
def remove(question: Question, by: User | None) -> None:
    question.challenge.lock()
    audit.record(question.challenge, by, f"Removed the question {_quoted(question)}")
    _tell_team(question, "Your question was removed", f"The organizers removed this:\n\n{question.text}")
    question.delete()


def _quoted(question: Question) -> str:
    return f"“{Truncator(' '.join(question.text.split())).chars(60)}”"


def _tell_team(question: Question, subject: str, text: str) -> None:
    if question.team:
        path = reverse("questions", args=[question.challenge.slug])
        mail.to_teams(question.challenge, [question.team], subject, text, path, optional=True)
