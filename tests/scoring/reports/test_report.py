import shutil
import subprocess
import zipfile
from dataclasses import replace
from functools import cache

import pytest

import scoring
from scoring import reports
from scoring.counts import Counts, Metric
from scoring.files import File
from scoring.items import Column, Items
from scoring.metrics import by_name, share
from scoring.reports.sections import PAGE_HEIGHT, SectionPart
from scoring.tallies import Comparison, shares
from scoring.tasks.base import Options, Task
from scoring.testset import TestSet
from tests.scoring.analyses.cases import HOSTILE, slots_study, tracker_study
from tests.support import outputs
from tests.support.reference import DATA, needs_reference_data

SAID = ("yesterday", "yellow", "kold", "coldplay", "helter", "call mum", "stop it", "laksa", "said 4")


def hostile():
    study = slots_study(title=HOSTILE, gold_sha256="ab" * 32)
    first = replace(study.systems[0], name=HOSTILE, team=HOSTILE, description=f"{HOSTILE}\n\n基于规则的系统")
    return replace(study, systems=[first, *study.systems[1:]])


@cache
def two_tracks(text):
    return scoring.report([hostile(), tracker_study()], text=text)


def words(files):
    """Without plotly.js, which names colours such as yellow."""
    return "".join(data.decode().split("</main>")[0] for data in files.values())


def test_utterances_and_slot_values_appear_only_when_asked():
    with_text, without = words(two_tracks(True)), words(two_tracks(False))
    assert all(word in with_text for word in ("yesterday", "stop it", "laksa"))
    assert [word for word in SAID if word in without] == []


def test_it_has_csv_latex_descriptions_and_methods():
    files, track = two_tracks(False), "dialogue-state-tracking-by-segment"
    assert {"all-tracks/tracks.tex", f"{track}/results.tex", f"{track}/turn_offsets.csv"} <= set(files)
    assert all(
        name.replace(".tex", ".csv") in files for name in files if "/" in name and name.endswith(".tex")
    )
    folder = next(name for name in files if name.endswith("/confusion.csv")).split("/")[0]
    methods = files[f"{folder}/methods.txt"].decode()
    assert all(
        fact in methods for fact in ("Goldboard 0.", "ab" * 32, "2 sessions", "200 shuffles", "seed 0")
    )
    entries = files[f"{folder}/entries.csv"].decode()
    assert all(fact in entries for fact in ("'=1+1", "基于规则的系统", hostile().systems[0].entry.sha256))


def test_single_items_are_listed_only_when_asked():
    def names(files):
        return {name.split("/")[-1] for name in files}

    listing = {"likely_label_errors.csv", "dialogues.csv"}
    assert listing <= names(two_tracks(True))
    assert not listing & names(two_tracks(False))
    gold, entries = outputs.small("regression")
    study = scoring.study(scoring.load("regression", gold), entries, shuffles=100)
    assert "q59" in words(scoring.report(study, text=True))
    assert "q59" not in words(scoring.report(study))


def test_progress_rises_to_one_and_can_cancel(tmp_path):
    seen = []
    scoring.report(tracker_study(), progress=seen.append)
    assert seen == pytest.approx(sorted(seen))
    assert seen[-1] == 1
    with pytest.raises(ZeroDivisionError):
        scoring.report(tracker_study(), tmp_path / "out", progress=lambda _: 1 / 0)
    assert not (tmp_path / "out").exists()


def test_the_page_works_offline_and_saves_svg(browser, tmp_path):
    reports.save(two_tracks(True), tmp_path)
    page = browser.chromium.new_context(offline=True, viewport={"width": 360, "height": 700}).new_page()
    page.on("pageerror", lambda error: browser.errors.append(str(error)))
    page.on("console", lambda message: message.type == "error" and browser.errors.append(message.text))
    page.goto((tmp_path / "index.html").as_uri())
    page.wait_for_function(
        "() => [...document.querySelectorAll('.figure')].every(f => f.querySelector('svg'))"
    )
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("h2").nth(1).text_content() == HOSTILE
    links = page.locator("a:not([href^='#'])").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    assert set(links) == set(two_tracks(True)) - {"index.html"}
    ranking = page.locator("article[id$='/ranking']").first
    assert HOSTILE in ranking.locator(".ytick").all_text_contents()
    with page.expect_download() as saved:
        ranking.get_by_role("button", name="SVG").click()
    assert "北京队" in saved.value.path().read_text()


@pytest.mark.skipif(not shutil.which("xelatex"), reason="xelatex is not installed")
def test_latex_compiles_with_pdf_figures_and_any_names(tmp_path):
    pytest.importorskip("kaleido")
    few = ["all_pairs", "gains", "breakdown", "precision_recall", "by_position", "error_overlap", "over_time"]
    files = scoring.report([hostile(), tracker_study()], tmp_path, text=True, pdf=True, skip=few)
    assert all(data.startswith(b"%PDF") for name, data in files.items() if name.endswith(".pdf"))
    command = ["xelatex", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0
    log = (tmp_path / "report.log").read_text(errors="replace").replace("\n", "")
    assert "ranking.pdf" in log
    assert "Missing character" not in log
    assert "too large" not in log


def test_a_new_report_replaces_the_old_one_and_nothing_else(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    reports.save(two_tracks(True), tmp_path)
    reports.save(two_tracks(False), tmp_path)
    found = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()}
    assert found == {*two_tracks(False), "SHA256SUMS", "notes.txt"}
    (tmp_path / "report.tex").write_text("edited")
    with pytest.raises(scoring.InputError, match=r"report\.tex: would be overwritten"):
        reports.save(two_tracks(False), tmp_path)
    assert (tmp_path / "report.tex").read_text() == "edited"
    assert (tmp_path / "index.html").exists()


def test_a_zip_replaces_only_a_report(tmp_path):
    files = {"index.html": b"page", "report.tex": b"paper"}
    for _ in range(2):
        reports.save(files, tmp_path / "out.zip")
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert archive.read("index.html") == b"page"
    (tmp_path / "gold.zip").write_bytes(File.zipped("gold", {"a": b"1"}).data)
    with pytest.raises(scoring.InputError, match="is not a report"):
        reports.save(files, tmp_path / "gold.zip")


class Emotion(Task):
    """A plug-in with only what a task must have."""

    name, title, entry_format = "emotion", "Emotions", "A word per line."
    metrics = by_name(Metric("exact", "Exact", "The share that is right.", "right", share))

    def read_gold(self, file):
        labels, _ = self.read_entry(file, None)
        return Items([str(n) for n in range(len(labels))], [{}] * len(labels), {}), labels, []

    def read_entry(self, file, items):
        return Column.of(frozenset({("emotion", word)}) for word in file.data.decode().split()), []

    def count(self, items, gold, predicted):
        return Counts({"right": shares(Comparison(gold, predicted).equal())})


def test_a_plug_in_gets_whatever_applies():
    task = Emotion(Options())
    test_set = TestSet(task, *task.read_gold(File("gold", b"joy joy fear"))[:2])
    entries = [File("a", b"joy fear fear"), File("b", b"fear fear fear"), File("c", b"joy fear joy")]
    files = scoring.report(scoring.study(test_set, entries), text=True)
    assert {"emotions/results.tex", "emotions/oracle.tex", "emotions/dialogues.csv"} <= set(files)
    assert ",joy,fear," in files["emotions/likely_label_errors.csv"].decode()
    assert "emotions/confusion.csv" not in files


@needs_reference_data
@pytest.mark.parametrize("task", ["slu", "sap", "slg", "ees"])
def test_pilot_tasks_get_a_report_without_their_transcripts(task):
    test_set = scoring.load(task, DATA / "tour" / "gold", role="guide")
    study = scoring.study(
        test_set, [test_set.sample_entry(), test_set.write(test_set.gold, "right.jsonl")], shuffles=200
    )
    texts = {text for text in test_set.items.texts if len(text) > 20}
    shown = scoring.analyse("dialogues", study, text=True, entry="sample-entry", error="any").csv()
    assert any(text in shown for text in texts)
    files = scoring.report(study, skip=["oracle"])
    assert any(name.endswith("breakdown-topic.tex") for name in files)
    written = words(files)
    assert not any(text in written for text in texts)


def test_a_figure_too_tall_for_print_keeps_the_largest_samples_and_says_so():
    lines = (f"{n} {copy},intent{n}\n" for n in range(80) for copy in range(1 + n))
    gold = File("gold.csv", ("text,intent\n" + "".join(lines)).encode())
    part = SectionPart("x", scoring.analyse("breakdown", scoring.study(scoring.load("intent", gold), gold)))
    kept = list(part.drawn.table["intent"])
    assert kept == [f"intent{79 - n}" for n in range(len(kept))]
    assert part.drawn.figure().layout.height < 1.1 * PAGE_HEIGHT < part.figure.layout.height
    assert f"The figure shows the {len(kept)} largest of 80 samples. From the whole" in part.drawn.caption
