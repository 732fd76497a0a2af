import json
from statistics import mean

import pytest
import seqeval.metrics
from hypothesis import given
from hypothesis import strategies as st

from tests.scoring.small import INTENTS, ONTOLOGY, SESSIONS, file, load, quick, refused, scored

mentions = st.tuples(
    st.sampled_from(["song", "singer", "place"]), st.sampled_from(["", "x||"]), st.sampled_from("ab")
)
rows = st.tuples(st.sampled_from(list(INTENTS)), st.lists(mentions, max_size=3))
BIO = "id,text,intent,tags\n1,fly to new york,book,O O B-city I-city\n2,to be or to go,muse,O O O B-verb O\n"


def table(rows):
    tagged = ["".join(f"<{s}>{heard}{value}</{s}>" for s, heard, value in found) for _, found in rows]
    return "id,intent,slots\n" + "".join(f"r{at},{rows[at][0]},{text}\n" for at, text in enumerate(tagged))


def divide(part, whole):
    return part / whole if whole else 0


def obvious(gold, predicted):
    def kept(rows):
        return [
            (at, i, s, heard, v)
            for at, (i, found) in enumerate(rows)
            for s, heard, v in found
            if s in INTENTS[i]
        ]

    def pooled(name, a, b):
        p, r = divide(len(a & b), len(b)), divide(len(a & b), len(a))
        return {f"{name}_precision": p, f"{name}_recall": r, f"{name}_f1": divide(2 * p * r, p + r)}

    intents = [{(at, i) for at, (i, _) in enumerate(side) if i != "NONE"} for side in (gold, predicted)]
    values = [{(at, i, s, v) for at, i, s, _, v in kept(side)} for side in (gold, predicted)]
    fixes = [{(at, s, heard, v) for at, _, s, heard, v in kept(side) if heard} for side in (gold, predicted)]
    each = [
        pooled("", *({f for f in side if f[1] == i} for side in intents)) for i in {i for _, i in intents[0]}
    ]
    p, r, f = (mean([scores[name] for scores in each] or [0]) for name in ("_precision", "_recall", "_f1"))
    right = {at for at in range(len(gold)) if gold[at][0] == predicted[at][0]}
    return {
        "utterance_accuracy": len(right - {fact[0] for fact in values[0] ^ values[1]}) / len(gold),
        "accuracy": len(right) / len(gold),
        "f1_nlpcc": divide(2 * p * r, p + r),
        "f1_micro": pooled("", *intents)["_f1"],
        "f1_macro": f,
        "precision_macro": p,
        "recall_macro": r,
        **pooled("slot", *values),
        **pooled("correction", *fixes),
    }


@quick
@given(st.lists(st.tuples(rows, rows), min_size=1, max_size=8), st.sampled_from(["intent", "intent-slots"]))
def test_metrics_equal_a_slow_obvious_version(pairs, task):
    gold, predicted = zip(*pairs, strict=True)
    gold = [(intent, [slot for slot in found if slot[0] in INTENTS[intent]]) for intent, found in gold]
    ours = scored(load(task, table(gold), ontology=ONTOLOGY), table(predicted)).metrics
    assert ours == pytest.approx({name: obvious(gold, predicted)[name] for name in ours})


@pytest.fixture
def slots():
    return load("intent-slots", SESSIONS, ontology=ONTOLOGY)


def test_gold_scores_1_against_itself(slots):
    assert set(scored(slots, SESSIONS).metrics.values()) == {1}


def test_the_empty_entry_earns_only_the_outside_rows(slots):
    earned = {name: value for name, value in scored(slots, slots.sample_entry()).metrics.items() if value}
    assert earned == {"accuracy": 2 / 6, "utterance_accuracy": 2 / 6}


def test_listing_every_value_at_once_does_not_pay(slots):
    everything = "".join(
        f"<{s}>{v}</{s}>" for s in ("song", "singer", "place") for v in ("blue moon", "Ada", "pier")
    )
    entry = "".join(line.rsplit("\t", 1)[0] + f"\t{everything}\n" for line in SESSIONS.splitlines() if line)
    metrics = scored(slots, entry).metrics
    assert (metrics["slot_recall"], metrics["slot_precision"], metrics["utterance_accuracy"]) == (
        1,
        3 / 15,
        3 / 6,
    )


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ([["intent", "play"], ["intent", "go"]], "rules out"),
        ([["intent", "NONE"]], "outside intent"),
        ([["slot", "play", "song", "x"]], "needs"),
        ([["intent", "go"], ["slot", "go", "song", "x"]], "not a slot"),
        ([["span", "song", "0", "2"], ["span", "place", "1", "3"]], "rules out"),
        ([["span", "song", "a", "b"]], "range of words"),
        ([["pair", "a", "b"]], "not a fact"),
        ([[]], "empty list"),
    ],
)
def test_facts_cannot_claim_what_a_table_could_not(slots, facts, cause):
    entry = "".join(json.dumps({"id": name, "facts": facts}) + "\n" for name in slots.items.ids)
    assert cause in refused(scored, slots, entry)


@pytest.mark.parametrize(
    "tagged", ["<song>blue moon", "<song>blue <singer>moon</singer></song>", "blue</song>", "[song : blue"]
)
def test_broken_tags_give_the_row_no_slots(slots, tagged):
    result = scored(slots, SESSIONS.replace("<song>blue moon</song>", tagged))
    assert (result.metrics["slot_precision"], result.metrics["slot_recall"]) == (1, 2 / 3)
    assert "unbalanced or nested (line 1" in str(result.entry.warnings[0])


@pytest.mark.parametrize(
    "written",
    [
        "<SONG>blue moon</SONG>",
        "1 < 2 <song>blue\xa0moon</song>",
        "[song : blue moon]",
        '{"song": ["blue moon"]}',
        '[{"slot": "song", "value": "blue moon"}]',
    ],
)
def test_each_way_to_write_a_slot_gives_the_same_value(slots, written):
    result = scored(slots, SESSIONS.replace("play <song>blue moon</song>", written))
    assert (result.metrics["utterance_accuracy"], result.entry.warnings) == (1, ())


def test_accents_compare_equal_however_they_are_composed():
    gold = "id,intent,slots\n1,caf\xe9,[name : caf\xe9]\n"
    assert (
        scored(load("intent-slots", gold), gold.replace("\xe9", "e\u0301")).metrics["utterance_accuracy"] == 1
    )


def test_an_unknown_intent_counts_as_outside_and_names_the_nearest(slots):
    result = scored(slots, SESSIONS.replace("\tNONE\t", "\tstopp\t"))
    assert result.metrics["accuracy"] == 1
    assert (result.entry.warnings[0].count, result.entry.warnings[0].examples) == (
        2,
        ("line 4: 'stopp', nearest to 'stop'",),
    )


def test_without_an_outside_intent_an_unknown_one_is_wrong():
    ontology = type(ONTOLOGY)("ontology.json", json.dumps({"intents": INTENTS}).encode())
    result = scored(load("intent", SESSIONS, ontology=ontology), SESSIONS.replace("\tNONE\t", "\tstopp\t"))
    assert result.metrics["accuracy"] == 4 / 6


def test_the_slot_breakdown_covers_only_rows_whose_intent_is_right():
    gold = "id,intent,slots\n1,a,[x : 1]\n2,a,[x : 2]\n"
    result = scored(load("intent-slots", gold), gold.replace("2,a", "2,b"))
    assert result.breakdowns["slot"] == [{"slot": "x", "support": 1, "precision": 1, "recall": 1, "f1": 1}]
    assert result.breakdowns["intent"][1] == {
        "intent": "(other)",
        "support": 0,
        "precision": 0,
        "recall": None,
        "f1": 0,
    }
    assert result.metrics["slot_f1"] == 0.5


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("\tgo\t", "\tgoo\t", "ontology (line 3"),
        ("\tgo\t", "\t\t", "no intent (line 3"),
        ("</singer>", "", "nested (line 7"),
    ],
)
def test_faults_in_gold_are_named_by_line(right, wrong, message):
    assert message in refused(load, "intent-slots", SESSIONS.replace(right, wrong), ontology=ONTOLOGY)


tags = st.sampled_from(["O", "O", "B-a", "I-a", "B-b-c", "I-b-c", "E-a", "S-a"])


@quick
@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.lists(st.tuples(tags, tags), min_size=1, max_size=6), min_size=1, max_size=5))
def test_span_f1_equals_seqevals(lines):
    gold, predicted = ([[pair[side] for pair in line] for line in lines] for side in (0, 1))

    def written(lines, intent):
        return [{"tokens": ["w"] * len(line), "intent": intent, "tags": line} for line in lines]

    metrics = scored(load("intent-slots", written(gold, "a")), written(predicted, "")).metrics
    assert metrics["span_f1"] == pytest.approx(seqeval.metrics.f1_score(gold, predicted))


def test_markup_is_placed_among_the_words_of_bio_gold():
    entry = 'id\tintent\tslots\n1\tbook\t{"city": "new york"}\n2\tmuse\tto be or [verb : to] go\n'
    assert scored(load("intent-slots", BIO), entry).metrics["span_f1"] == 1


def test_tags_may_be_a_printed_list_but_must_match_the_words():
    test_set = load("intent-slots", BIO)
    assert (
        scored(test_set, BIO.replace("O O B-city I-city", "\"['O', 'O', 'B-city', 'I-city']\"")).metrics[
            "span_f1"
        ]
        == 1
    )
    assert "line 2: '3 tags for 4 words'" in refused(scored, test_set, BIO.replace("O O B-city", "O B-city"))


FLIGHTS = "text,intent,slots\nfly to york today,flight,O O B-city B-day\nhello there,greet,O O\n"


def test_jointberts_output_is_read():
    entry = "<flight> -> fly to [york:B-city] today\n<greet> -> hello there\n"
    found = scored(load("intent-slots", FLIGHTS), entry).metrics
    assert (found["accuracy"], found["span_recall"], found["span_precision"]) == (1, 0.5, 1)


def test_slots_under_foreign_names_are_refused_but_not_by_a_check():
    test_set, entry = load("intent-slots", FLIGHTS), FLIGHTS.replace("city", "LOC").replace("B-day", "B-DATE")
    assert "none of its slots" in refused(scored, test_set, entry)
    assert not test_set.read(file(entry)).warnings


def test_gold_without_corrections_has_no_metrics_of_them():
    task = load("intent-slots", FLIGHTS).task
    assert not [
        name for name in (*task.metrics, *(each.name for each in task.breakdowns)) if "correction" in name
    ]
