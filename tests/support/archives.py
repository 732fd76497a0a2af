"""A challenge's archive, with few variants of each page so that it is quick to make."""

import io
import zipfile
from unittest import mock
from urllib.parse import urlsplit

from lxml import html

from leaderboard.services.archive import crawl, writing
from scoring.files import File
from tests.support import routes


def build(challenge, url="", variants=1):
    """Its files by name."""
    stream = io.BytesIO()
    with mock.patch.multiple(crawl, MAX_VARIANTS=variants, MAX_DETAILS=1):
        writing.write_zip(challenge, stream, url)
    return unpack(stream.getvalue())


def unpack(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        assert len(set(map(str.lower, names))) == len(names)
        return {name: archive.read(name) for name in names}


def text(files):
    """Of all but the libraries and styles, whose numbers could pass for scores."""
    own = {name: data for name, data in files.items() if not name.startswith("assets/")}
    return routes._unpacked(File.zipped("", own).data)


def pages(files):
    return {name: html.fromstring(data.decode()) for name, data in files.items() if name.endswith(".html")}


def assert_self_contained(files):
    """Links lead to files or other sites, nothing is loaded from those, and no control needs a server."""
    for name, page in pages(files).items():
        for link in page.xpath("//a/@href"):
            assert urlsplit(link).netloc or link.startswith("#") or urlsplit(link).path in files, (name, link)
        assert set(page.xpath("//@src | //link/@href | //@data-plotly")) <= files.keys(), name
        dead = (
            "//form | //select | //button[not(@data-save)] | //*[@hx-get or @data-link or @class='spinner']"
        )
        assert page.xpath(dead) == [], name
