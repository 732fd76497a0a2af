import re
import shutil
import subprocess

import pytest
from django.test import Client

from leaderboard.models import Challenge, Job
from leaderboard.services.analyses import jobs
from leaderboard.services.archive import crawl
from leaderboard.services.archive.addresses import name_download
from leaderboard.services.archive.citation import format_bibtex
from leaderboard.services.errors import UserError
from leaderboard.services.results import publishing
from leaderboard.views import boards
from tests.support import archives, factories

TEXT = (
    "[Rules](/challenges/c/-/rules/#top), [gone](/challenges/c/-/pages/gone/), [the panel](/panel/c/), "
    "[a paper](https://example.org/paper), ![a logo](https://example.org/logo.png), <script>x</script> 汉字"
)


@pytest.fixture
def few_pages(monkeypatch):
    monkeypatch.setattr(crawl, "MAX_VARIANTS", 0)
    monkeypatch.setattr(crawl, "MAX_DETAILS", 0)


def test_it_has_the_boards_figures_comparisons_and_released_files_with_no_dead_link(monkeypatch):
    monkeypatch.setattr(boards, "PAGE_ROWS", 2)
    monkeypatch.setattr(jobs, "LIMITS", dict.fromkeys(jobs.LIMITS, jobs.Limit(0, 0)))
    challenge = factories.challenge(rules="Be fair.", pages=[{"slug": "a", "title": "About", "text": TEXT}])
    sent = [factories.prediction(0.1 + 0.3 * n, n) for n in range(3)]
    for name, data in zip(("Alpha", "<b>Beta</b>", "Gamma"), sent, strict=True):
        factories.player(challenge, name).submit(data)
    publishing.publish(challenge.phases.get(), None)
    publishing.release(factories.board(challenge).test_set, None, labels="public", entries="public")

    files = archives.build(challenge)

    archives.assert_self_contained(files)
    pages = archives.pages(files)

    def follow(page, words):
        return pages[page.xpath("//a[normalize-space()=$words]/@href", words=words)[0]]

    board = follow(pages["index.html"], "Board")
    assert board.xpath("//tbody//th/a[1]/text()") == ["Alpha", "<b>Beta</b>"]
    assert follow(board, "Next").xpath("//tbody//th/a[1]/text()") == ["Gamma"]
    for row in factories.rows(Client(), challenge)[:2]:
        assert f"{row['metrics']['utterance_accuracy']:.4f}" in board.text_content()
    compared = follow(board, "See the top two compared")
    assert "is significantly better than" in compared.text_content()
    assert compared.xpath("//div[@class='figure']/script")
    assert b"Gamma" in files[board.xpath("//a[text()='CSV']/@href")[0]]
    assert all(data in files.values() for data in sent)
    assert any(name.startswith("files/gold-") for name in files)
    [prose] = follow(pages["index.html"], "About").find_class("prose")
    assert prose.text_content().strip() == "Rules, gone, the panel, a paper, a logo, <script>x</script> 汉字"
    rules, paper = prose.xpath(".//a/@href")
    assert "Be fair." in pages[rules.removesuffix("#top")].text_content()
    assert paper == "https://example.org/paper"
    assert board.find_class("brand")[0].get("href") == "index.html"
    commands = follow(board, "Get started").xpath("//pre[@class='command']/code/text()")
    assert {command.split()[1] for command in commands} & {"score", "submit", "install"} == {"score"}
    assert not Job.objects.filter(arguments__group="visitors").exists()


def test_a_forms_short_lists_become_links(monkeypatch):
    monkeypatch.setattr(crawl.Crawl, "_add", _without_analyses(crawl.Crawl._add))
    challenge = factories.challenge(entry_fields={"Data": ["open", "closed"]})
    for name, data in (("Alpha", "open"), ("Beta", "closed")):
        entry = factories.player(challenge, name).post(fields=f'{{"Data": "{data}"}}')
        assert entry.status_code < 300, entry.text
    factories.work()
    pages = archives.pages(archives.build(challenge, variants=3))
    board = pages[pages["index.html"].xpath("//a[text()='Board']/@href")[0]]
    closed = pages[board.xpath("//nav[@aria-label='Data']/a[text()='closed']/@href")[0]]
    assert closed.xpath("//tbody//th/a[1]/text()") == ["Beta"]
    assert closed.xpath("//nav[@aria-label='Data']/a[@aria-current]/text()") == ["closed"]


def _without_analyses(add):
    return lambda self, link: re.search("analyses|compare", link.address.path) or add(self, link)


def test_past_its_bound_it_still_has_no_dead_link(monkeypatch):
    monkeypatch.setattr(crawl, "MAX_PAGES", 2)
    files = archives.build(factories.challenge(rules="Be fair."))
    assert len(archives.pages(files)) == 2
    archives.assert_self_contained(files)


def test_the_panel_makes_it_as_a_job_and_keeps_only_the_latest(few_pages):
    challenge = factories.challenge()
    web, page = factories.logged_in(factories.organizer(challenge)), "/panel/c/results/archive/"
    for url in ("", "https://example.org/task/"):
        web.post(f"{page}start/", {"url": url})
        assert "Making the archive" in web.get(page).text
        factories.work()
    assert re.search(r"It has \d+ pages", web.get(page).text)
    files = archives.unpack(web.get(f"{page}archive.zip").getvalue())
    assert b"url = {https://example.org/task/}" in files["citation.bib"]
    assert b"Panel" not in files["index.html"]
    assert challenge.jobs.filter(kind="archive", output__isnull=False).count() == 1

    Challenge.objects.update(draft=True)
    web.post(f"{page}start/")
    factories.work()
    assert "A visitor cannot see a draft" in web.get(page).text


def test_a_wrong_address_is_refused():
    with pytest.raises(UserError, match="in full"):
        archives.build(factories.challenge(), "javascript:alert(1)")


@pytest.mark.skipif(not shutil.which("xelatex"), reason="xelatex is not installed")
def test_the_citation_compiles(tmp_path):
    challenge = factories.challenge(title=r"北京 Q&A} and @x, \input{x} 100% ~_#$^ \"Über\"")
    (tmp_path / "task.bib").write_text(format_bibtex(challenge, "https://example.org/a_b%20c#d"))
    (tmp_path / "paper.aux").write_text("\\citation{c-2020}\n\\bibstyle{plainnat}\n\\bibdata{task}\n")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{fontspec,url}\usepackage[numbers]{natbib}"
        r"\setmainfont{Noto Serif CJK SC}\begin{document}\bibliography{task}\end{document}"
    )
    for command in (["bibtex"], ["xelatex", "-interaction=nonstopmode", "-halt-on-error"]):
        done = subprocess.run([*command, "paper"], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
    assert "北京" in (tmp_path / "paper.bbl").read_text()


def test_a_title_stays_text_in_the_citation():
    entry = format_bibtex(factories.challenge(title=r"Q&A} and \input{x} 100%"), "https://example.org/{a")
    title = r"Q\&A\textbraceright{} and \textbackslash{}input\textbraceleft{}x\textbraceright{} 100\%"
    assert entry.splitlines() == [
        "@misc{c-2020,",
        f"  title = {{{{{title}}}}},",
        f"  author = {{{{Organizers of {title}}}}},",
        "  year = {2020},",
        "  howpublished = {Shared task},",
        "  url = {https://example.org/%7Ba},",
        "}",
    ]


@pytest.mark.parametrize("name", ["run.html", "run.SVG", "run.php.txt", ".htaccess", "../../run", "汉字.zip"])
def test_no_web_host_runs_a_users_file(name):
    assert re.fullmatch(r"files/[a-z0-9-]+\.(bin|txt|zip)", name_download(name, b"data"))
