import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scoring
from scoring.ensembles import RULES, Pool
from scoring.files import File
from scoring.items import MISSING
from scoring.problems import InputError
from tests.scoring.ensembles.plug_ins import Spans, Tags, assert_equals_brute_force, simulate

INTENTS = ["play", "call", "go", "OTHERS"]


def rows_file(name, rows):
    lines = (
        f"{n // 2}\t{n} ab\t{intent}\t{n} {tagged}\n" for n, (intent, tagged) in enumerate(rows) if intent
    )
    return File(name, ("session\ttext\tintent\tslots\n" + "".join(lines)).encode())


def load(rows, **options):
    ontology = {
        "intents": {intent: ["x", "y"] for intent in INTENTS[:3]} | {"OTHERS": []},
        "outside": "OTHERS",
    }
    file = File("ontology.json", json.dumps(ontology).encode())
    return scoring.load("intent-slots", rows_file("gold.tsv", rows), ontology=file, **options)


def pool_of(test_set, entries):
    return Pool(test_set, [test_set.read(rows_file(f"{n}.tsv", rows)) for n, rows in enumerate(entries)])


def voted(rule, *answers):
    """The first item's label. Further items rank the members in the order given."""
    size = len(answers)
    test_set = load([("go", "<y>ab</y>")] + [("go", "ab")] * size)
    entries = [[a] + [("go", "ab")] * (size - n) + [("call", "ab")] * n for n, a in enumerate(answers)]
    (label,) = {pool_of(test_set, order).vote(rule)[0] for order in itertools.permutations(entries)}
    return sorted(fact[1:] for fact in label)


def test_the_intent_with_most_votes_wins_and_ties_go_to_the_better_member():
    assert voted("union", ("play", "ab"), ("call", "ab"), ("call", "ab")) == [("call",)]
    assert voted("union", ("play", "ab"), ("call", "ab")) == [("play",)]
    assert voted("union", ("call", "ab"), ("play", "ab"), ("play", "ab"), ("call", "ab")) == [("call",)]


def test_the_outside_intent_votes_for_nothing_but_counts_as_a_member():
    answers = ("OTHERS", "ab"), ("play", "ab")
    assert [voted(rule, *answers) for rule in ("union", "majority", "intersection")] == [[("play",)], [], []]


def test_slots_stay_only_with_the_winning_intent():
    answers = ("call", "<x>a</x>b"), ("play", "a<y>b</y>"), ("play", "ab")
    assert voted("union", *answers) == [("play",), ("play", "y", "b")]
    assert voted("majority", *answers) == [("play",)]


def test_members_with_equal_scores_are_ordered_by_file_hash():
    test_set = load([("go", "ab")])
    files = {intent: rows_file("same.tsv", [(intent, "ab")]) for intent in ("play", "call")}
    winner = min(files, key=lambda intent: files[intent].sha256)
    for order in itertools.permutations(files.values()):
        assert scoring.ensemble(test_set, order, "union").labels[0] == {("intent", winner)}


row = st.tuples(st.sampled_from(INTENTS), st.sampled_from(["ab", "<x>a</x>b", "<x>a||c</x><y>b</y>"]))
rows = st.lists(row, min_size=6, max_size=6)


@settings(max_examples=5, deadline=None, derandomize=True)
@given(rows, st.lists(rows, min_size=2, max_size=4))
def test_intents_and_slots_survive_saving_and_the_oracle_equals_brute_force(gold, entries):
    test_set = load([(intent, "ab" if intent == "OTHERS" else text) for intent, text in gold])
    pool = pool_of(test_set, entries)
    assert_equals_brute_force(pool)
    for rule in RULES:
        labels = pool.vote(rule)
        assert list(test_set.read(test_set.write(labels, "vote.jsonl")).labels) == list(labels)


def test_an_item_that_no_member_answers_stays_wrong():
    outside, left_out = ("OTHERS", "ab"), (None, "")
    test_set = load([("go", "ab"), outside, ("go", "ab"), outside], partial=True)
    pool = pool_of(
        test_set, [[("go", "ab"), left_out] * 2, [("call", "ab"), outside, ("go", "ab"), left_out]]
    )
    assert pool.vote("union").where(MISSING).tolist() == [False, False, False, True]
    for rank in range(2):
        assert test_set.metrics(test_set.count(pool.vote("union", [rank]))) == pool.scores[rank]
    assert_equals_brute_force(pool)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(1, 6))
def test_free_facts_are_voted_as_sets(seed, size):
    test_set, entries = simulate(Tags, seed, 8, size)
    pool = Pool(test_set, entries)
    for item, labels in enumerate(zip(*(entry.labels for entry in entries), strict=True)):
        assert pool.vote("union")[item] == frozenset.union(*labels)
        assert pool.vote("intersection")[item] == frozenset.intersection(*labels)
        assert pool.vote("majority")[item] == {
            f for f in Tags.facts if sum(f in x for x in labels) > size / 2
        }


@pytest.mark.parametrize("rule", RULES)
def test_a_vote_gives_valid_labels_and_one_member_gives_its_own(rule):
    pool = Pool(*simulate(Spans, 0, 60, 5))
    assert not any(map(pool.test_set.task.validate_label, pool.vote(rule)))
    assert list(pool.vote(rule, [2])) == list(pool.labels[2])


def test_a_task_without_facts_has_no_ensembles():
    class Text(Tags):
        has_facts = False

    with pytest.raises(InputError, match="no facts to vote on"):
        Pool(*simulate(Text, 0, 3, 2))
