"""Downloads are checked by their items."""

import bz2
import io
import json
import random
import tarfile

import openpyxl
import pandas as pd
import pytest

from leaderboard.models import Job
from leaderboard.models.gold import Overlap
from leaderboard.services import boards
from leaderboard.services.access.visibility import BoardAccess, Viewer
from leaderboard.services.bundles import load, source
from leaderboard.services.challenges import alerts
from leaderboard.services.demo import assistant, challenges, tour
from leaderboard.services.gold import download_checks, downloads
from leaderboard.services.results import publishing
from scoring.files import File
from tests.support import factories, reference

chance = random.Random(0)
WORDS = [f"{a}{b}é{c}" for a in "bcdfg" for b in "aeiou" for c in "klmnp"]


def rows(size):
    return [
        (" ".join(chance.sample(WORDS, 7)), chance.choice(["set_alarm", "play_music"])) for _ in range(size)
    ]


def lines(pattern, listed, header=""):
    return (header + "".join(pattern.format(*row, n=n) + "\n" for n, row in enumerate(listed))).encode()


def tar(**members):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return packed.getvalue()


def parquet(listed):
    pd.DataFrame(listed, columns=["text", "intent"]).to_parquet(packed := io.BytesIO(), compression="zstd")
    return packed.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for sheet, listed in ((book.create_sheet(), listed) for listed in sheets):
        for row in listed:
            sheet.append(row)
    book.save(packed := io.BytesIO())
    return packed.getvalue()


SHORT = [("yes please", "set_alarm"), ("play it", "play_music"), ("wake me", "set_alarm")]
TEST, TRAIN = rows(60) + SHORT, rows(100) + SHORT
MIXED = chance.sample(TRAIN + TEST[:20], 123)
GOLD = lines("k{n},{},{}", TEST, "id,text,intent\n")
CSV = lines("{},{}", MIXED, "text,intent\n")
INPUTS = lines("k{n},{}", TEST, "id,text\n")
LEAKS = {
    "csv": CSV,
    "utf-16": CSV.decode().upper().encode("utf-16"),
    "json": json.dumps([{"y": label, "x": {"said": text}} for text, label in MIXED], indent=1).encode(),
    "fasttext": lines("__label__{1} {0}", MIXED),
    "xml": lines('<u label="{1}">{0}</u>', MIXED).replace("é".encode(), b"&#233;"),
    "nested zip": File.zipped("a", {"README": b"", ".old/b.zip": File.zipped("b", {"c": CSV}).data}).data,
    "tar": tar(train=CSV),
    "bz2": bz2.compress(CSV),
    "parquet": parquet(MIXED),
    "second sheet": workbook(TRAIN, TEST),
    "workbook of ids": workbook([("id", "intent"), *((f"k{n}", row[1]) for n, row in enumerate(TEST))]),
    "ids and labels": lines("k{n},{1}", TEST, "id,intent\n"),
    "labels": lines("{1}", TEST, "intent\n"),
}


def challenge(given, gold=GOLD, phase=None, **track):
    tracks = [{"slug": "main", "task": "intent", "downloads": ["given"], **track}]
    return factories.challenge(files={"gold.txt": gold, "given": given}, tracks=tracks, phase=phase)


def is_given(player):
    return player.api.get("/api/v1/challenges/c/tracks/main/files/extra1").status_code == 200


@pytest.mark.parametrize("form", LEAKS)
def test_a_download_with_test_labels_is_withheld_and_organizers_are_told(form):
    made = challenge(LEAKS[form])
    assert not is_given(factories.player(made))
    assert "with their labels" in "".join(alerts.list_alerts(made))


def test_it_is_given_once_the_labels_are_released():
    made = challenge(CSV)
    publishing.publish(made.phases.get(), None)
    publishing.release(made.test_sets.get(), None, labels="teams", entries="nobody")
    assert is_given(factories.player(made))


def test_a_large_download_is_withheld_until_a_job_has_checked_it(monkeypatch):
    monkeypatch.setattr(download_checks, "UPLOAD_BYTES", 10)
    made = challenge(lines("{},{}", TRAIN, "text,intent\n"))
    player = factories.player(made)
    assert not is_given(player)
    assert not Overlap.objects.exists()
    assert "until it has been checked" in "".join(alerts.list_alerts(made))
    factories.work()
    assert is_given(player)


def test_a_download_that_was_never_checked_gets_one_job():
    player = factories.player(challenge(lines("{},{}", TRAIN, "text,intent\n")))
    Overlap.objects.all().delete()
    assert not is_given(player)
    assert not is_given(player)
    assert Job.objects.filter(kind="downloads").count() == 1
    factories.work()
    assert is_given(player)


@pytest.mark.parametrize("write", [lambda listed: lines("{},{}", listed, "text,intent\n"), parquet, workbook])
def test_a_few_short_utterances_in_common_are_fine(write):
    made = challenge(write(TRAIN))
    assert is_given(factories.player(made))
    assert not alerts.list_alerts(made)


def test_the_demos_example_entry_and_training_data_are_given():
    for files in (challenges.open_challenge(), challenges.finished_challenge()):
        made = load.load(source.in_memory(files))
        viewer = Viewer(made, factories.player(made).team)
        viewer.team.accepted_rules = made.rules
        for board in boards.for_challenge(made):
            keys = {file.key for file in downloads.list_files(BoardAccess(viewer, board))}
            assert keys >= {"train", *(["extra1"] if board.track.downloads.exists() else [])}


def test_training_data_with_coded_labels_is_withheld_too():
    coded = lines("{}\t{}", [(text, len(label) % 2) for text, label in MIXED])
    player = factories.player(challenge(coded, train="given"))
    assert not is_given(player)


def test_an_archive_that_cannot_be_opened_is_withheld():
    made = challenge(b"7z\xbc\xaf'\x1c" + bytes(40))
    assert not is_given(factories.player(made))
    assert "cannot be checked" in "".join(alerts.list_alerts(made))


@pytest.mark.parametrize(
    ("settings", "given", "alert"),
    [
        ({"inputs": "published"}, True, ""),
        ({"inputs": "published", "phase": {"opens": factories.FUTURE}}, False, ""),
        ({}, True, "in another order"),
        ({"live": True}, False, "evaluated live"),
    ],
)
def test_a_file_of_test_inputs_is_given_when_the_inputs_are(settings, given, alert):
    made = challenge(INPUTS, **settings)
    assert is_given(factories.player(made)) is given
    assert [alert in each for each in alerts.list_alerts(made)] == [True] * bool(alert)


def test_a_few_test_sessions_among_others_are_found_by_their_order():
    leaked = [row for row in factories.ROWS if row.session < 106]
    made = challenge(factories.OTHER_GOLD + assistant.file(leaked), factories.GOLD)
    assert not is_given(factories.player(made))


@pytest.mark.parametrize("leaked", [False, True])
def test_folders_of_sessions_are_checked_too(leaked):
    test, train = tour.corpus(random.Random(1), range(1, 4)), tour.corpus(random.Random(2), range(4, 7))
    gold = File.zipped("gold", tour.folder("test", test)).data
    given = File.zipped("train", tour.folder("train", train | ({9: test[2]} if leaked else {}))).data
    made = challenge(given, gold, task="slu", role="guide")
    assert is_given(factories.player(made)) is not leaked


@reference.needs_reference_data
def test_real_training_data_passes_until_it_holds_test_rows():
    test, train = ((reference.DATA / "nlpcc2018" / f"corpus.{n}.txt").read_bytes() for n in ("test", "train"))
    leak = train + b"".join(test.splitlines(keepends=True)[:300])
    tracks = [{"slug": "main", "task": "intent", "train": "train", "dev": "leak"}]
    made = factories.challenge(files={"gold.txt": test, "train": train, "leak": leak}, tracks=tracks)
    assert [(file.name, kind) for file, kind, _ in downloads.find_overlaps(factories.board(made))] == [
        ("leak", "labels")
    ]
