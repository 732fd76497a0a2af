"""Anyone may download the site's own code, and nothing else with it."""

import io
import zipfile

from django.test import Client

from leaderboard.server import wheel


def test_a_second_download_is_neither_built_nor_sent_again(django_assert_num_queries):
    with django_assert_num_queries(0):
        first = Client().get(f"/{wheel.PATH}")
    builds = wheel.build.cache_info().misses
    again = Client().get(f"/{wheel.PATH}", headers={"If-None-Match": first["ETag"]})
    assert (again.status_code, again.content, wheel.build.cache_info().misses) == (304, b"", builds)
    assert "public" in first["Cache-Control"]


def test_data_and_settings_beside_the_code_stay_out(settings, tmp_path):
    for name in ("scoring/a.py", "scoring/gold.csv", "leaderboard/.env", "data/gold.txt", "notes.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("text")
    settings.CODE = tmp_path
    names = zipfile.ZipFile(io.BytesIO(wheel.build.__wrapped__().data)).namelist()
    assert [name for name in names if ".dist-info/" not in name] == ["scoring/a.py"]
