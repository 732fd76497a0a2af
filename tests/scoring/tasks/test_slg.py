import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.files import File
from scoring.problems import InputError
from tests.support.dialogues import answers, entry_file, gold_file, load, scores, simulated, turn

SESSIONS = simulated(turns=24)


def lines(texts):
    return File("train.txt", "\n".join(texts).encode())


def transcripts(sessions, speakers=("Guide", "Tourist")):
    return [given["transcript"] for turns in sessions for given in turns if given["speaker"] in speakers]


def generated(references, outputs, **options):
    test_set = load("slg", list(map(turn, references)), **options)
    return scores(test_set, entry_file([{"generated_sentence": output} for output in outputs]))


def pairs_of(words):
    sentence = st.lists(st.sampled_from(words), max_size=9).map(" ".join)
    return st.lists(st.tuples(sentence.filter(bool), sentence), min_size=1, max_size=5)


@pytest.mark.parametrize(
    ("tokenize", "words"),
    [("13a", ["a", "b", "c", "$5", "x+y", "€2", "é"]), ("zh", ["你好", "好吗", "去mrt站", "ok", "5$"])],
)
def test_bleu_equals_sacrebleu(tokenize, words):
    @settings(derandomize=True, deadline=None, max_examples=60)
    @given(pairs_of(words))
    def check(pairs):
        references, outputs = map(list, zip(*pairs, strict=True))
        each = [sacrebleu.sentence_bleu(output, [meant], tokenize=tokenize).score for meant, output in pairs]
        corpus = sacrebleu.corpus_bleu(outputs, [references], tokenize=tokenize).score
        wanted = {"bleu": corpus / 100, "bleu_sentence": sum(each) / len(each) / 100}
        assert generated(references, outputs) == pytest.approx(wanted, abs=1e-12)

    check()


def test_case_punctuation_and_fillers_do_not_count():
    references = ["%Uh, it's 50% off at the Lodge!", "%嗯 我们去动物园吧。"]
    assert generated(references, ["its 50 off %um at the lodge", "我们 去 %呃动物园 吧"])["bleu"] == 1


def test_an_accent_is_the_same_composed_or_not():
    assert generated(["caf\xe9"], ["cafe\u0301"])["bleu_sentence"] == 1


def test_one_right_word_in_ten_scores_little():
    assert generated(["a b c d e f g h i j"], ["a k l m n o p q r s"])["bleu_sentence"] < 0.05


def test_references_of_fillers_alone_do_not_lower_the_gold():
    texts = ["%uh.", "qq ww ee rr"]
    result = generated(texts, texts, train=lines(["other words"]))
    assert result == pytest.approx(dict.fromkeys(result, 1))
    assert "no words but fillers" in str(load("slg", list(map(turn, texts))).warnings[0])


def test_the_reference_beats_a_paraphrase_which_beats_word_salad():
    train = lines(transcripts(simulated(7, sessions=20)))
    outputs = [
        "we could visit Moss Inn today",
        "we could visit Moss Inn after lunch",
        "rains far kids tram inn",
    ]
    same, paraphrase, salad = (generated(outputs[:1], [output], train=train) for output in outputs)
    for metric in ("am", "fm", "amfm"):
        assert pytest.approx(same[metric]) == 1
        assert same[metric] > paraphrase[metric] > salad[metric]
    assert paraphrase["amfm"] == pytest.approx(0.6 * paraphrase["am"] + 0.4 * paraphrase["fm"])


def test_a_stock_phrase_gets_no_full_marks_for_fluency():
    train = lines(["okay"] * 50 + transcripts(simulated(7)))
    assert generated(["please skip Owl Tower once more"], ["okay"], train=train)["fm"] < 0.7


def test_every_word_at_once_scores_poorly():
    everything = " ".join(sorted({word for text in transcripts(SESSIONS) for word in text.split()}))
    test_set = load("ees", *SESSIONS, train=gold_file(*simulated(7)))
    result = scores(test_set, entry_file(*[[{"generated": everything}] * 24] * 3))
    assert result["bleu"] < 0.02
    assert result["amfm"] < 0.5


def test_without_training_text_bleu_remains_and_a_note_says_why():
    test_set = load("slg", *SESSIONS)
    assert list(scores(test_set, entry_file(*answers(SESSIONS)))) == ["bleu", "bleu_sentence"]
    assert "training text" in test_set.notes[0]


def test_sessions_and_plain_text_train_alike():
    other, entry = simulated(7), entry_file(*answers(simulated(8, turns=24)))
    results = [
        scores(load("slg", *SESSIONS, train=t), entry) for t in (gold_file(*other), lines(transcripts(other)))
    ]
    assert results[0] == results[1]


@pytest.mark.parametrize(
    "train",
    [
        gold_file(*SESSIONS),
        gold_file(*simulated(7), SESSIONS[1]),
        lines(["more text", *transcripts(SESSIONS, ["Guide"])]),
        lines(sorted(transcripts(SESSIONS))),
    ],
)
def test_training_on_the_test_set_is_refused(train):
    with pytest.raises(InputError, match="test set"):
        load("slg", *SESSIONS, train=train)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"generated": ["a"]}, "not text"),
        ({"generated": "a" * 5001}, "more than 5,000"),
        ({"generated": "a", "generated_sentence": "b"}, "either could be meant"),
        ({"text": "a"}, 'gives no utterance a "generated_sentence"'),
    ],
)
def test_unusable_output_is_refused_with_its_cause(answer, cause):
    with pytest.raises(InputError, match=cause):
        load("slg", [turn("hello")]).read(entry_file([answer]))
