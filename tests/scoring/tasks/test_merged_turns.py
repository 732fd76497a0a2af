"""The pilot tasks with a speaker's whole turn as the unit, and tags in Chinese text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.tasks.base import Options
from scoring.testset import TestSet
from tests.support.dialogues import act, entry_file, load, scores, turn

BY_TURN = {"unit": "turn"}
ACK = act("FOL", "ACK")
SESSION = [
    turn("hello", act("INI", "OPENING")),
    turn("well", ACK, speaker="Tourist"),
    turn("how far", act("QST", "WHERE"), speaker="Tourist"),
    turn("okay", ACK),
    turn("see <LOC>Kite Hill</LOC>", act("RES", "INFO")),
]


def read_tags(test_set, tagged):
    label, problems = test_set.read_answer(0, {"speech_act": [], "semantic_tagged": tagged})
    return sorted(fact[1:4] for fact in label), [problem.cause for problem in problems]


def test_a_turn_has_the_words_and_acts_of_all_its_utterances():
    test_set = load("slu", SESSION, options=BY_TURN)
    assert (test_set.items.ids, test_set.items.texts) == (["1:0", "1:3"], ["hello", "okay see Kite Hill"])
    assert {("act", "FOL"), ("act", "RES"), ("tag", "7", "15", "LOC", "")} < test_set.gold[1]


@pytest.mark.parametrize("task", ["sap", "ees"])
def test_a_turn_that_opens_its_session_is_no_reply_and_stays_hidden(task):
    test_set = load(task, SESSION, options=BY_TURN)
    options = Options(role="guide", options=BY_TURN)
    assert (
        test_set.items.ids == TestSet.unlabelled(task, test_set.inputs_file(), options).items.ids == ["1:3"]
    )
    assert not {"transcript", "speech_act"} & set(next(test_set.turns()).inputs)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(["a", "ab", "a a", "b"]), st.booleans()), min_size=1, max_size=7))
def test_the_phrases_alone_give_the_same_tags_as_the_whole_text(pieces):
    marked = [f"<LOC>{words}</LOC>" if tagged else words for words, tagged in pieces]
    test_set = load("slu", [turn(" ".join(marked))], options=BY_TURN)
    for tagged in (" ".join(marked), " ".join(piece for piece in marked if "<" in piece)):
        assert test_set.read_answer(0, {"speech_act": [], "semantic_tagged": tagged}) == (
            test_set.gold[0],
            [],
        )


def test_phrases_are_placed_on_whole_words_and_must_have_been_said():
    test_set = load("slu", [turn("Northgate is north of the <LOC>gate</LOC>")], options=BY_TURN)
    assert read_tags(test_set, "<LOC> gate </LOC>") == ([("21", "25", "LOC")], [])
    for unsaid in ("<LOC>pier</LOC>", "at the <LOC>gate</LOC>", "<A>the</A> <A>north</A>"):
        assert read_tags(test_set, unsaid) == ([], ["tagged text is not the utterance's transcript"])
    assert read_tags(test_set, "<LOC>gate</AREA>") == ([], ["tags are unclosed, nested or malformed"])


def test_tags_in_chinese_text_are_scored_by_character():
    test_set = load("slu", [turn("去<LOC>动物园</LOC>坐<TRSP>MRT</TRSP>", ACK)])
    result = scores(test_set, entry_file([{"speech_act": [], "semantic_tagged": "去<LOC>动物</LOC>园坐MRT"}]))
    assert (result["tag_precision"], result["tag_recall"]) == (1, pytest.approx(2 / 6))
