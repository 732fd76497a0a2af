import csv
import io

import pytest
import sacrebleu

import scoring
from scoring.files import File

TEXTS = {
    "de": ("Das Bad öffnet morgen um neun Uhr.", "Das Bad öffnet heute um neun Uhr."),
    "en": ("The pool opens at nine on most days.", "The pool opens at nine on sunny days."),
    "ja": ("プールは明日の九時に開きます。", "プールは今日の九時に開きます。"),
}
TOKENIZERS = {"de": "13a", "en": "13a", "ja": "char"}


def table(name, side, languages):
    text = io.StringIO()
    rows = ([f"{language}1", language, TEXTS[language][side]] for language in languages)
    csv.writer(text).writerows([["id", "language", "label"], *rows])
    return File(name, text.getvalue().encode())


def with_column(side):
    return table("all.csv", side, TEXTS)


def with_files(side):
    return File.zipped("all.zip", {f"{each}.csv": table("", side, [each]).data for each in TEXTS})


@pytest.mark.parametrize("write", [with_column, with_files])
def test_each_language_gets_the_scores_that_it_would_get_alone(write):
    test_set = scoring.load("generation", write(0), gold_columns={"group": "language"})
    [together] = scoring.score(test_set, write(1))
    for language, (reference, output) in TEXTS.items():
        gold, entry = (table("one.csv", side, [language]) for side in (0, 1))
        [alone] = scoring.score(scoring.load("generation", gold), entry)
        assert together.groups[language] == pytest.approx(
            {m: alone.metrics[m] for m in together.groups[language]}
        )
        wanted = sacrebleu.corpus_bleu([output], [[reference]], tokenize=TOKENIZERS[language])
        assert together.groups[language]["bleu"] == pytest.approx(wanted.score / 100)
    assert test_set.task.metrics["bleu"].description.endswith("13a or char.")
