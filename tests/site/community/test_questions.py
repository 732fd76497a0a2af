import pytest
from django.test import Client

from leaderboard.models import Question
from leaderboard.services.community import questions
from leaderboard.services.teams import membership
from tests.support import factories
from tests.support.panel_forms import Desk

PAGE = "/challenges/c/-/questions/"


def ask(player, text, **more):
    player.web.post(PAGE, {"text": text, **more})
    return Question.objects.get(text=text).public_id


def test_a_private_question_and_its_answer_reach_each_side_alone(delivered):
    challenge = factories.challenge()
    desk, asker, rival = Desk(challenge), factories.player(challenge), factories.player(challenge, "Beta")
    question = ask(asker, "May we use <b>BERT</b>?")
    [(address, [letter])] = delivered().items()
    assert (address, desk.url("question", question) in letter.body) == (desk.user.email, True)
    assert "1 question is waiting for an answer" in desk.read("home")

    assert desk.fill("question", question, answer="**Certainly**") == "Saved."
    assert "waiting for an answer" not in desk.read("home")
    [(address, [letter])] = delivered().items()
    assert (address, "Certainly" in letter.body) == (asker.user.email, True)

    desk.press("view-as-team", asker.team.public_id)
    assert "Certainly" in desk.web.get(PAGE).text
    assert "have answered your team" in asker.web.get("/challenges/c/").text
    page = asker.web.get(PAGE).text
    assert ("&lt;b&gt;BERT" in page, "<strong>Certainly" in page) == (True, True)
    assert "have answered your team" not in asker.web.get("/challenges/c/").text
    for other in (rival.web, Client()):
        assert "There are no questions yet" in other.get(PAGE).text


@pytest.mark.parametrize("anonymous", [False, True])
def test_a_public_question_names_its_team_only_where_boards_do(anonymous):
    asker = factories.player(factories.challenge(anonymous=anonymous))
    ask(asker, "When is lunch?", in_public="on")
    page = Client().get(PAGE).text
    assert ("When is lunch?" in page, "Alpha" in page) == (True, not anonymous)
    assert f"Team {asker.team.number}" not in page
    membership.reveal(asker.team, True)
    assert "Alpha asked" in Client().get(PAGE).text


@pytest.mark.parametrize(
    "text", ["We, ALPHA, ask", "我们alpha队问", "Write to {email}", "team{number}.entry1?"]
)
def test_an_answer_is_published_without_the_asker(text):
    challenge = factories.challenge(anonymous=True)
    desk, asker = Desk(challenge), factories.player(challenge, revealed=True)
    question = ask(asker, text.format(email=asker.user.email, number=asker.team.number))
    assert "only with its answer" in desk.fill("question", question, public="on")
    assert "learn who asked" in desk.fill("question", question, public="on", answer="Yes.")
    assert "learn who asked" in desk.fill(
        "question", question, public="on", answer="Hi Alpha", public_text="Q"
    )
    assert "There are no questions yet" in Client().get(PAGE).text
    assert desk.fill("question", question, public="on", answer="Yes.", public_text="Any model?") == "Saved."
    page = Client().get(PAGE).text
    assert ("Any model?" in page, "A team asked" in page, "alpha" in page.lower()) == (True, True, False)


def test_a_name_that_is_an_ordinary_word_can_be_let_through():
    challenge = factories.challenge()
    desk = Desk(challenge)
    question = ask(factories.player(challenge, "Test"), "How large is the test set?")
    answer = {"public": "on", "answer": "Small."}
    assert 'name="name_checked"' in desk.web.post(desk.url("question", question), answer).text
    assert desk.press("question", question, name_checked="on", **answer) == "Saved."
    assert "Small." in Client().get(PAGE).text


def test_questions_are_pinned_and_removed_and_outlast_their_team():
    challenge = factories.challenge()
    desk, asker = Desk(challenge), factories.player(challenge)
    first, second = (ask(asker, text, in_public="on") for text in ("Older?", "Newer?"))
    ask(asker, "Secret?")
    desk.fill("question", first, pinned="on")
    page = Client().get(PAGE).text
    assert page.index("Older?") < page.index("Newer?")
    assert desk.press("remove-question", second) == "The question is removed."
    assert "Removed the question “Newer?”" in desk.log()
    asker.team.delete()
    page = Client().get(PAGE).text
    assert [text in page for text in ("Older?", "Newer?", "Secret?")] == [True, False, False]


def test_who_may_ask_and_how_much():
    challenge = factories.challenge()
    waiting = factories.player(challenge, status="pending")
    factories.assert_refused(Client().post(PAGE, {"text": "Spam"}), 403, "not in a team")
    refused = waiting.web.post(PAGE, {"text": "Keep this", "in_public": "on"}).text
    assert ("Only an approved team" in refused, "Keep this" in refused) == (True, True)
    assert "at most 5000 characters" in waiting.web.post(PAGE, {"text": "x" * 5001}).text
    for number in [0, *range(questions.MAX_UNANSWERED)]:
        ask(waiting, f"Question {number}")
    assert "without an answer" in waiting.web.post(PAGE, {"text": "More"}).text
    assert Question.objects.count() == questions.MAX_UNANSWERED
