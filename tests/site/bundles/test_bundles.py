import io
import sys
import zipfile
from contextlib import suppress

import pytest
from django.test import Client
from hypothesis import given, settings
from hypothesis import strategies as st

from leaderboard.models import Challenge, Team
from leaderboard.services import boards
from leaderboard.services.access import quotas
from leaderboard.services.bundles import export, load, parsing, schema, source
from leaderboard.services.challenges import gold_upload
from leaderboard.services.entries import changes
from leaderboard.services.errors import Conflict, TooLarge, UserError
from leaderboard.services.results import publishing, rescoring
from scoring.files import File
from tests.support import factories

MANIFEST = """\
slug = "c"
title = "Café"

[[tracks]]
slug = "main"
task = "intent"

[[phases]]
slug = "test"
opens = 2020-03-01T00:00:00Z
scores = "public"
gold = { main = "data/gold.txt" }
"""


def load_manifest(data):
    return load.load(source.in_memory({"challenge.toml": data, "data/gold.txt": factories.GOLD}))


def load_zip(data, **options):
    with source.opened(io.BytesIO(data)) as files:
        return load.load(files, **options)


@pytest.mark.parametrize(
    "data",
    [
        MANIFEST.encode(),
        MANIFEST.replace("\n", "\r\n").encode("utf-8-sig"),
        MANIFEST.replace("\n", "\r").encode(),
        MANIFEST.replace("data/gold.txt", "./Data/Gold.TXT").encode(),
        MANIFEST.replace("2020-03-01T00:00:00Z", '"2020-03-01 09:00+09:00"').encode(),
        MANIFEST.encode("utf-16"),
        MANIFEST.encode("cp1252"),
        MANIFEST.replace('"public"', '"Public"')
        .replace('"intent"', '"INTENT"')
        .replace("slug", "Slug")
        .encode(),
        MANIFEST.replace('"data/gold.txt"', r"'data\gold.txt'").encode(),
        MANIFEST.replace("2020-03-01T00:00:00Z", '"2020-03-01T00:00:00Z"').encode(),
    ],
)
def test_a_manifest_as_people_save_it_gives_the_same_challenge(data):
    challenge = load_manifest(data)
    board = factories.board(challenge)
    assert (challenge.title, challenge.draft, board.metric) == ("Café", False, "f1_macro")
    assert (board.phase.scores, board.phase.max_daily, board.phase.opens.month) == ("public", 5, 3)


@pytest.mark.parametrize(
    ("written", "instead", "message"),
    [
        (
            'scores = "public"',
            'scores = "public"\nmax_entrys = 3',
            "unknown key “max_entrys”. Did you mean “max_entries”",
        ),
        ('scores = "public"', "", "this key is required: scores"),
        ('"public"', '"secret"', "choose one of public, team, hidden"),
        ("2020-03-01T00:00:00Z", "2020-03-01", "needs a time and a zone"),
        ("2020-03-01T00:00:00Z", '"2020-03-01T00:00:00"', "needs a time and a zone"),
        ("00Z", "00Z\ncloses = 2019-01-01T00:00:00Z", "closes before it opens"),
        ("[[tracks]]", "[tracks]", "in double brackets"),
        ('"Café"', "“Café”", "straight quotes"),
        ("{ main", "{ mian", "“mian”, but defines only: main"),
        ("data/gold.txt", "../data/gold.txt", "not inside the bundle"),
        ('task = "intent"', 'task = "intent"\nrank_by = "bleu"', "cannot be ranked by 'bleu'"),
        ('slug = "c"', 'slug = "a/b"', "letters from a to z, digits"),
        ('slug = "c"', 'slug\xa0= "c"', r"which reads 'slug\\xa0="),
        ('slug = "c"', 'slug = "c"\nSlug = "d"', "“slug” is given twice"),
        ("2020-03-01T00:00:00Z", "20200301", "write an instant such as"),
        ("2020-03-01T00:00:00Z", '"20200301"', "needs a time and a zone"),
        ("2020-03-01T00:00:00Z", '"01/03/2020"', "with the year first"),
        ("00Z", "00Z\ncloses = 9999-12-31T23:59:59-12:00", "needs a year from 1970 to 9998"),
        ("00Z", "00Z\npublished = 2100-01-01T00:00:00Z", "cannot set a time to come"),
        ("00Z", '00Z\nmax_entries = "none"', 'a whole number, or "unlimited"'),
        ("00Z", "00Z\nprivate_share = 50", "a fraction below 1"),
        ("00Z", f"00Z\nmax_entries = {'9' * 5000}", "not valid TOML"),
        ("Café", "", "“title” is wrong: it cannot be empty"),
        ("Café", "x" * 201, "it may have 200 characters"),
        ("Café", r"a\u0000b", "“title” has a NUL character"),
        ('"Café"', '"x"\nentry_fields = { a = ["\\u0000"] }', "“entry_fields” has a NUL character"),
        ("Café", r"\ud800", "not valid TOML"),
        ("data/gold.txt", r"data\test.txt", r"'data\\test.txt', nearest to 'data/gold.txt'.*forward slashes"),
        ('task = "intent"', 'task = "intent"\ndownloads = ["data"]', "holds the gold “data/gold.txt”"),
    ],
)
def test_a_faulty_manifest_is_refused_with_its_cause_and_makes_nothing(written, instead, message):
    with pytest.raises(UserError, match=message):
        load_manifest(MANIFEST.replace(written, instead).encode())
    assert not Challenge.objects.exists()


VALUES = st.sampled_from(
    ["1", "-1", "1e99", '"x"', '""', "true", "[]", "[1]", "{}", "{a=1}", "2020-01-01", "12:00:00"]
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.integers(0, 12),
    st.sampled_from(schema.Phase.__struct_fields__ + schema.Bundle.__struct_fields__),
    VALUES,
    st.text(max_size=3),
)
def test_a_manifest_is_read_or_refused_and_never_crashes(line, key, value, noise):
    lines = [each for each in MANIFEST.splitlines() if not each.startswith(f"{key} ")]
    lines.insert(line, f"{key} = {value}")
    for text in ("\n".join(lines), "\n".join(lines) + noise):
        with suppress(UserError):
            assert isinstance(parsing.parse(text), schema.Bundle)


def test_a_link_out_of_a_bundles_folder_is_not_followed(tmp_path):
    (tmp_path / "outside.txt").write_bytes(factories.GOLD)
    folder = factories.bundle_folder(tmp_path / "bundle", phase={"gold": {"main": "link.txt"}})
    (folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    with pytest.raises(UserError, match="not inside the bundle"), source.opened(folder) as files:
        load.load(files)


def test_a_zip_with_a_folder_inside_imports_once():
    data = File.zipped("", {f"My task/{name}": data for name, data in factories.bundle_files().items()}).data
    assert load_zip(data).slug == "c"
    with pytest.raises(Conflict, match="already has a challenge named “c”"):
        load_zip(data)


@pytest.mark.parametrize(
    "names",
    [
        ["Task\\Challenge.toml", "Task\\data\\Café.txt"],
        [
            "Task/challenge.toml",
            "Task/data/cafe\u0301.txt",
            "__MACOSX/Task/._challenge.toml",
            "Task/.DS_Store",
        ],
    ],
)
def test_a_zip_made_on_windows_or_macos_imports(names):
    contents = [MANIFEST.replace("gold.txt", "café.txt").encode(), factories.GOLD, b"\0", b"\0"]
    challenge = load_zip(File.zipped("", dict(zip(names, contents, strict=False))).data)
    assert factories.board(challenge).gold.file.read().data == factories.GOLD


def test_a_folder_of_several_bundles_is_refused():
    with pytest.raises(UserError, match=r"several bundles, such as a/challenge\.toml and b/"):
        source.in_memory({"b/challenge.toml": b"", "a/challenge.toml": b""})


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS allows no such name")
def test_a_folder_may_hold_a_name_that_is_not_utf8(tmp_path):
    folder = factories.bundle_folder(tmp_path, files={"more/a.txt": b"a"}, track={"downloads": ["more"]})
    (folder / "more" / "caf\udce9.txt").write_bytes(b"b")
    with source.opened(folder) as files:
        offered = load.load(files).tracks.get().downloads.get().file.read()
    assert zipfile.ZipFile(io.BytesIO(offered.data)).namelist() == ["a.txt", "caf\ufffd.txt"]


def test_a_zip_that_unpacks_past_the_limit_imports_only_on_the_server(settings, tmp_path):
    settings.MAX_BUNDLE_BYTES = 2**20
    data = File.zipped("", factories.bundle_files({"zeros": bytes(5 * 2**20)})).data
    with pytest.raises(TooLarge):
        load_zip(data)
    (tmp_path / "large.zip").write_bytes(data)
    with source.opened(tmp_path / "large.zip") as files:
        assert load.load(files).slug == "c"


def test_a_manifest_may_be_as_large_as_that_of_thousands_of_described_entries():
    padded = MANIFEST + ("#" * 5000 + "\n") * 4000
    assert load_manifest(padded.encode()).title == "Café"


def reimported(challenge):
    stream = io.BytesIO()
    export.write(challenge, stream)
    copy = load_zip(stream.getvalue(), slug="copy")
    factories.work()
    return copy


def test_an_entry_that_was_refused_before_a_correction_stays_refused_through_an_export():
    challenge = factories.challenge()
    refused = factories.player(challenge).submit(factories.OTHER_GOLD)
    board = factories.board(challenge)
    rescoring.switch(
        gold_upload.add(board.track, board.phase, File("gold.txt", factories.OTHER_GOLD), None), None
    )
    factories.work()
    copy = reimported(challenge)
    assert factories.rows(Client(), copy) == factories.rows(Client(), challenge) == []
    entry = factories.board(copy).entries.get()
    assert (entry.status, entry.result.errors) == ("invalid", refused.result.errors)


def test_an_export_keeps_grants_and_the_team_numbers_of_a_large_challenge():
    challenge = factories.challenge(phase={"max_entries": 1, "closes": factories.PAST.replace(day=2)})
    team = factories.player(challenge, number=99_999).team
    team.grants.create(phase=challenge.phases.get(), track=challenge.tracks.get(), entries=2)
    team.grants.create(phase=challenge.phases.get(), closes=factories.FUTURE)
    copy = reimported(challenge)
    quota = quotas.get_quota(copy.teams.get(number=99_999), factories.board(copy))
    assert (quota.total_left, quota.closes) == (3, factories.FUTURE)


def test_an_export_imports_after_results_were_retracted_before_their_phase_opened():
    challenge = factories.challenge(phase={"opens": factories.FUTURE})
    publishing.publish(challenge.phases.get(), None)
    publishing.retract(challenge.phases.get(), None)
    assert reimported(challenge).phases.get().state == challenge.phases.get().state == "closed"


@pytest.mark.parametrize("published", [False, True])
def test_an_export_imports_with_the_same_boards_secrets_and_quotas(published):
    texts = "text,label\n" + "".join(f"question {n},intent_{n % 3}\n" for n in range(60))
    challenge = factories.challenge(
        anonymous=True,
        rules='Line one\r\nand "two" \\',
        pages=[{"slug": "data", "title": "Data", "text": "# Data"}],
        files={"flat.csv": texts.encode()},
        tracks=[factories.TRACK | {"train": "other.txt"}, {"slug": "flat", "task": "intent"}],
        phase={
            "private_share": 0.4,
            "final_entries": 1,
            "max_entries": 9,
            "gold": {"main": "gold.txt", "flat": "flat.csv"},
        },
        entries=[{"team": "Base", "track": "flat", "phase": "test", "file": "flat.csv", "baseline": True}],
    )
    for seed, name in enumerate(["Alpha", "=1+1 <b>&_%", "Cheats"]):
        player = factories.player(challenge, name)
        changes.withdraw(player.submit(factories.GOLD))
        player.submit(b"nonsense")
        player.submit(factories.prediction(0.1, seed), name="Best")
        changes.choose(player.submit(factories.prediction(0.3, seed)), True)
        by_id = "id,label\n" + "".join(f"u{n + 1},intent_{(n + seed) % 3}\n" for n in range(60))
        assert player.submit(by_id.encode(), track="flat").status == "scored"
    Team.objects.filter(name="Cheats").update(status=Team.Status.DISQUALIFIED)
    boards.invalidate_and_refresh(boards.for_challenge(challenge))
    if published:
        publishing.publish(challenge.phases.get(), None)
        publishing.release(factories.board(challenge).test_set, None, labels="public", entries="nobody")
    factories.work()
    stream = io.BytesIO()
    export.write(challenge, stream)
    copy = load_zip(stream.getvalue(), slug="copy")
    factories.work()

    def seen(each):
        rows = [
            row | {"id": ""}
            for track in ("main", "flat")
            for row in factories.rows(Client(), each, track, entries="all")
        ]
        quotas = [
            (team.name, team.entries.filter(uses_quota=True, status="scored").count())
            for team in each.teams.all()
        ]
        files = Client().get(f"/api/v1/challenges/{each.slug}/tracks/main/files").json()
        return (
            rows,
            quotas,
            files,
            each.rules,
            each.pages.get().text,
            factories.board(each, "flat").gold.inputs.sha256,
        )

    assert seen(copy) == seen(challenge)
    assert len(seen(copy)[0]) == (5 if published else 7)
    assert b"Alpha" in zipfile.ZipFile(stream).read("scores/private/c-main-test.csv")
