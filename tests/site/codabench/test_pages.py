from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from leaderboard.services.codabench.pages import convert
from leaderboard.templatetags.goldboard import markdown
from scoring.files import File


def show(name, text):
    return markdown(convert(File(name, text.encode()))[0])


@pytest.mark.parametrize("name", ["page.html", "page.md"])
def test_html_keeps_its_structure_and_loses_what_could_run(name):
    shown = show(
        name,
        '<div onclick="steal()"><h2>Data</h2><ul><li><a href="https://example.org/">Get it</a></li></ul>'
        "<table><tr><th>Set</th></tr><tr><td>训练</td></tr></table><script>steal()</script>"
        '<a href="javascript:steal()">here</a><iframe src="https://example.org/steal"></iframe></div>',
    )
    page = html.fromstring(shown)
    assert page.xpath("//h2/text() | //li/a/@href | //td/text()") == ["Data", "https://example.org/", "训练"]
    assert "steal" not in shown


def test_plain_markdown_stays_as_written_and_images_are_reported():
    text = "Title\n=====\n\n* `<b>` and $a_1 < b$\n"
    assert convert(File("page.md", text.encode())) == (text, False)
    assert convert(File("page.md", b"Our ![logo](logo.png)"))[1]
    assert convert(File("page.html", b"")) == ("", False)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.text("ab1*_`[]()<>&#-.|\\~", min_size=1, max_size=6), min_size=1, max_size=4).map(" ".join)
)
def test_the_text_of_an_html_page_stays_text(text):
    page = html.fromstring(show("page.html", f"<p>Say {escape(text)}</p>"))
    assert page.text_content().strip() == f"Say {text}"
