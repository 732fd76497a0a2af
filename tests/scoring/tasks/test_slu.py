import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.ensembles import RULES
from scoring.ensembles.vote import vote
from scoring.problems import InputError
from tests.support.dialogues import act, answers, as_file, entry_file, load, scores, simulated, turn

ONTOLOGY = as_file(
    {
        "pilot_tagsets": {
            "speech_act": {"category": ["QST", "RES"], "attribute": ["WHERE"]},
            "semantic": {"LOC": {"CAT": ["HOTEL"]}},
        }
    }
)


def counted(gold, tagged):
    """(right, predicted, gold) words for detection, class and the whole tag; and the warnings."""
    test_set = load("slu", [turn(gold)])
    entry = test_set.read(entry_file([{"speech_act": [], "semantic_tagged": tagged}]))
    tallies = test_set.count(entry.labels).tallies
    totals = [tuple(tallies[name].total().sum(axis=0)) for name in ("detection", "classes", "tags")]
    return totals, [warning.cause for warning in entry.warnings]


def test_a_tagged_first_word_counts():
    assert counted("<LOC>Moss</LOC> is near", "<LOC>Moss</LOC> is near") == ([(1, 1, 1)] * 3, [])


def test_detection_then_name_then_attributes_must_agree():
    gold = '<LOC CAT="A">a</LOC> <LOC CAT="A">b</LOC> <LOC CAT="A">c</LOC> <LOC>d</LOC>'
    tagged = '<LOC CAT="A">a</LOC> <LOC CAT="B">b</LOC> <DET CAT="A">c d</DET>'
    assert counted(gold, tagged)[0] == [(3, 4, 4), (2, 4, 4), (1, 4, 4)]


def test_spelling_of_a_tag_does_not_count():
    tagged = "to<loc  from-to='TO' REL=\"NONE\" cat=HOTEL > the  lodge </Loc >"
    assert counted('to <LOC CAT="HOTEL" FROM-TO="TO">the lodge</LOC>', tagged) == ([(2, 2, 2)] * 3, [])


def test_a_tag_edge_inside_a_word_splits_it_on_both_sides():
    assert counted("<LOC>Northgate</LOC>", "<LOC>North</LOC>gate")[0] == [(1, 1, 2)] * 3
    assert counted("<LOC>Northgate</LOC>", "North<LOC>gate</LOC>")[0] == [(0, 1, 2)] * 3
    assert counted("去<LOC>动物园</LOC>", "去 <LOC>动物 园</LOC>")[0] == [(3, 3, 3)] * 3


@pytest.mark.parametrize(
    ("tagged", "cause"),
    [
        ("to <LOC>the lodge", "unclosed"),
        ("to the lodge</LOC>", "unclosed"),
        ("to <LOC>the <DET>lodge</DET></LOC>", "nested"),
        ("to <LOC>the lodge</DET>", "unclosed"),
        ('to <LOC CAT="X>the lodge</LOC>', "malformed"),
        ("to <LOC>the hotel</LOC>", "not the utterance's transcript"),
    ],
)
def test_broken_markup_gives_no_tags_and_still_costs_recall(tagged, cause):
    totals, (warning,) = counted("to <LOC>the lodge</LOC>", tagged)
    assert totals == [(0, 0, 2)] * 3
    assert cause in warning


def test_what_looks_like_a_tag_in_the_transcript_is_text():
    text = "<laugh> 1 < 2 <LOC>here</LOC>"
    assert counted(text, text) == ([(1, 1, 1)] * 3, [])


def test_an_accent_is_the_same_composed_or_not():
    composed, decomposed = "caf\xe9 <LOC>a b</LOC>", "cafe\u0301 <LOC>a b</LOC>"
    assert counted(composed, decomposed) == counted(decomposed, composed) == ([(2, 2, 2)] * 3, [])


def test_broken_gold_is_refused_by_place():
    with pytest.raises(InputError, match="session 1, utterance 1"):
        load("slu", [turn("fine"), turn("to <LOC>the lodge")])


@pytest.mark.parametrize("task", ["slu", "sap"])
def test_empty_acts_and_attributes_are_none(task):
    test_set = load(task, [turn("a", act(" ")), turn("b", act("RES", "")), turn("c", act("QST", "WHERE"))])
    given = [[act("none", "NONE")], [act(" res "), act("RES")], []]
    result = scores(test_set, entry_file([{"speech_act": acts} for acts in given]))
    assert (result["act_attribute_precision"], result["act_attribute_recall"]) == (1, pytest.approx(2 / 3))


def test_what_the_ontology_lacks_is_named_with_its_nearest():
    test_set = load("slu", [turn("a b", act("QST", "WHERE"))], ontology=ONTOLOGY)
    answer = {"speech_act": [act("QTS", "WERE")], "semantic_tagged": '<LOK>a</LOK> <LOC CAT="HOTLE">b</LOC>'}
    warnings = " ".join(map(str, test_set.read(entry_file([answer])).warnings))
    for nearest in ("QST", "WHERE", "LOC", "CAT=HOTEL"):
        assert f"nearest to '{nearest}'" in warnings


def test_everything_at_once_scores_poorly():
    sessions = simulated()
    every = [act(name, "WHERE", "INFO") for name in ("QST", "RES", "INI")]
    entry = [
        [{"speech_act": every, "semantic_tagged": f"<LOC>{t['transcript']}</LOC>"} for t in s]
        for s in sessions
    ]
    result = scores(load("slu", *sessions), entry_file(*entry))
    assert (result["act_recall"], result["act_f1"]) == (1, 0.5)
    assert result["tag_detection_f1"] < 0.3
    predicted = scores(load("sap", *sessions), entry_file(*entry))
    assert (predicted["act_recall"], predicted["act_f1"]) == (1, 0.5)


def test_a_misspelt_key_is_pointed_out():
    entry = load("slu", [turn("a", act("X"))]).read(entry_file([{"speech_act": [], "tagged": "a"}]))
    assert [warning.cause for warning in entry.warnings] == ['gives no utterance a "semantic_tagged"']


def test_endless_markup_is_refused():
    with pytest.raises(InputError, match="more than 20,000"):
        counted("a", "<LOC></LOC>" * 2000)


def test_an_utterance_with_endless_acts_is_refused():
    with pytest.raises(InputError, match="more than 500"):
        load("slu", [turn("a", act("X"))]).read(
            entry_file([{"speech_act": [act("X", *map(str, range(501)))]}])
        )


def test_a_vote_keeps_the_stronger_of_overlapping_tags():
    test_set = load("slu", [turn("a <LOC>b c</LOC>")])
    texts = ["<DET>a b</DET> c", "a <LOC>b c</LOC>", "a <LOC>b c</LOC>"]
    members = [test_set.read(entry_file([{"semantic_tagged": text}])).labels for text in texts]
    assert list(vote(test_set.task, members, RULES["union"])) == list(test_set.gold)


@pytest.mark.parametrize(
    "facts",
    [
        [["tag", "0", "2", "A", ""], ["tag", "1", "3", "B", ""]],
        [["tag", "2", "2", "A", ""]],
        [["tag", "x", "2", "A", ""]],
        [["space", "-1"]],
        [["tag"]],
        [["attribute", "QST", "WHERE"]],
    ],
)
def test_facts_allow_no_more_than_markup_does(facts):
    with pytest.raises(InputError, match="valid prediction"):
        load("slu", [turn("abc", act("X"))]).read(as_file({"id": "1:0", "facts": facts}))


def test_breakdowns_name_acts_tags_and_topics():
    sessions = simulated()
    test_set = load("slu", *sessions)
    tables = test_set.breakdowns(test_set.count(test_set.read(entry_file(*answers(sessions))).labels))
    assert [row["tag"] for row in tables["tag"]] == ["AREA", "LOC"]
    assert [(row["topic"], row["support"], row["tag_f1"]) for row in tables["topic"]] == [
        ("FOOD", 6, 1),
        ("SIGHT", 12, 1),
    ]
    assert tables["act_attribute"][0]["act_attribute"] == "INI/INFO"


PIECES = st.lists(
    st.tuples(st.integers(1, 3), st.sampled_from(["", "", "A", "B"]), st.sampled_from(["", " "])),
    min_size=1,
    max_size=6,
)


def marked(pieces, size=8):
    """Markup over `size` letters, each letter's tag and place in it, and where words start."""
    text, letters, breaks = "", [], {0}
    for length, tag, space in [*pieces, (size, "", "")]:
        length = min(length, size - len(letters))
        if length:
            breaks |= {len(letters), len(letters) + length} if tag else {len(letters)} if space else set()
            text += space + (f"<{tag}>{'x' * length}</{tag}>" if tag else "x" * length)
            letters += [(at == 0, tag) if tag else None for at in range(length)]
    return text, letters, breaks - {size}


@settings(derandomize=True, deadline=None, max_examples=100)
@given(PIECES, PIECES)
def test_counts_equal_those_of_going_word_by_word(one, other):
    (gold, right, gold_breaks), (tagged, given, breaks) = marked(one), marked(other)
    words = [(right[at], given[at]) for at in gold_breaks | breaks]
    sizes = (sum(bool(b) for _, b in words), sum(bool(a) for a, _ in words))
    detected = sum(bool(a and b and a[0] == b[0]) for a, b in words)
    classed = sum(bool(a and a == b) for a, b in words)
    assert counted(gold, tagged) == ([(detected, *sizes), (classed, *sizes), (classed, *sizes)], [])
