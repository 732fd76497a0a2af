"""A gold's private columns are for its organizers, even once the labels are released."""

import io
import zipfile

import pytest

from leaderboard.models import Job
from tests.support import analyses, factories

ROWS = [f"q{n},words {n},{'abc'[n % 3]},Secret {n // 60}" for n in range(120)]
GOLD = "\n".join(["id,text,label,annotator", *ROWS]).encode()
ENTRY = "\n".join(["id,label", *(f"q{n},{'abc'[n % 4 % 3]}" for n in range(120))]).encode()


def release(**track):
    tracks = [{"slug": "main", "task": "classification", "inputs": "published"} | track]
    challenge = factories.challenge(tracks=tracks, files={"gold.txt": GOLD})
    player = factories.player(challenge)
    assert player.submit(ENTRY).status == "scored"
    analyses.release(challenge)
    return factories.logged_in(factories.organizer(challenge)), player.web


@pytest.mark.parametrize("track", [{}, {"block": "annotator"}])
def test_only_organizers_score_and_filter_by_a_private_column(track):
    organizer, member = release(**track)
    for page, query in (("analyses/by_field/", {"field": "annotator"}), ("analyses/dialogues/", {})):
        assert "Secret 1" in analyses.text(organizer, page, **query)
        assert "Secret" not in analyses.text(member, page, **query)

    def count_matches(client):
        return analyses.text(client, "analyses/dialogues/", annotator="Secret 1").count("60 matching")

    assert (count_matches(organizer), count_matches(member)) == (1, 0)


def test_a_report_has_private_columns_only_with_the_text():
    organizer, _ = release()

    def read_report(**options):
        organizer.post("/challenges/c/-/reports/", {"phase": "test", "skip_oracle": "on", **options})
        factories.work()
        job = Job.objects.filter(kind="report").latest("pk")
        return zipfile.ZipFile(io.BytesIO(job.output.read().data)).read("index.html")

    assert b"Secret 1" in read_report(text="on")
    assert b"Secret 1" not in read_report()
