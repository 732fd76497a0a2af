"""A page of the site, changed to work from a folder: its links lead to files, and no control needs a server.

A template marks with `data-online` whatever else makes sense only on the running site.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from lxml import html
from lxml.html import HtmlElement, builder

from leaderboard.services.archive.addresses import Address

MAX_CHOICES = 12
"""A form's list with up to so many choices becomes a row of links."""
ONLINE = (
    "//form | //noscript | //progress | //footer | //*[@data-online] | //*[@class='spinner']"
    " | //script[contains(@src, 'htmx')] | //meta[@name='htmx-config']"
)
REFERENCES = {"a": "href", "link": "href", "script": "src", "img": "src", "div": "data-plotly"}


@dataclass(frozen=True)
class Link:
    address: Address
    is_detail: bool


@dataclass(frozen=True)
class Target:
    path: str
    download_name: str | None = None


class ArchivedPage:
    def __init__(self, address: Address, data: bytes) -> None:
        self._address = address
        self._root = html.document_fromstring(data, html.HTMLParser(encoding="utf-8", huge_tree=True))
        for form in self._root.xpath("//form[not(@method='post')]"):
            for row in self._list_choices(form):
                form.addprevious(row)
        for element in self._root.xpath(ONLINE):
            element.drop_tree()

    def _list_choices(self, form: HtmlElement) -> Iterator[HtmlElement]:
        """One choice at a time, since their combinations are too many."""
        selects = [each for each in form.xpath(".//label/select") if 1 < len(each) <= MAX_CHOICES]
        hidden = [(each.name, each.value) for each in form.xpath(".//input[@type='hidden']")]
        chosen = self._address.choices - {name for name, _ in hidden}
        if len(chosen) > 1 or not chosen <= {each.name for each in selects}:
            return
        for select in selects:
            title = (select.getparent().text or "").strip()
            switch = builder.E.nav({"class": "switch", "aria-label": title})
            for option, value in zip(select, select.value_options, strict=True):
                query = urlencode([*hidden, (select.name, value)])
                switch.append(builder.A(option.text_content(), href=f"{form.get('action', '')}?{query}"))
                if value == select.value:
                    switch[-1].set("aria-current", "true")
            yield builder.DIV({"class": "row"}, builder.SPAN({"class": "muted"}, title), switch)

    def _list_references(self) -> Iterator[tuple[HtmlElement, Address | None]]:
        for element in list(self._root.iter(*REFERENCES)):
            link = element.get(REFERENCES[element.tag])
            if link is not None and not link.startswith("#"):
                yield element, self._address.follow(link)

    def list_links(self) -> list[Link]:
        return [
            Link(address, "nofollow" in element.get("rel", ""))
            for element, address in self._list_references()
            if address
        ]

    def render(self, targets: Mapping[Address, Target], footer: str) -> bytes:
        for element, address in self._list_references():
            if address and address in targets:
                _point(element, targets[address])
            elif address or element.tag != "a":
                _unlink(element)
        for element in self._root.xpath("//*[@hx-get]"):
            for name in [name for name in element.attrib if name.startswith("hx-")]:
                del element.attrib[name]
        for figure in self._root.xpath("//*[@data-link]"):
            del figure.attrib["data-link"]
        for script in self._root.xpath("//script[@type='module']"):
            del script.attrib["type"]  # Browsers load no modules from a folder.
            script.set("defer", "")
        for emptied in self._root.xpath("//nav[not(*)] | //details[not(*[not(self::summary)])]"):
            emptied.drop_tree()
        self._root.body.append(html.fragment_fromstring(footer))
        return html.tostring(self._root, doctype="<!doctype html>", encoding="utf-8")


def as_classic_script(module: bytes) -> bytes:
    """With the scope of its own that a module has."""
    return b'(() => {"use strict";\n' + module + b"\n})();\n"


def _point(element: HtmlElement, target: Target) -> None:
    attribute = REFERENCES[element.tag]
    _, mark, fragment = element.get(attribute).partition("#")
    element.set(attribute, target.path + mark + fragment)
    if target.download_name:
        element.set("download", target.download_name)


def _unlink(element: HtmlElement) -> None:
    """A control goes. Words that are part of a sentence, a heading or a row stay."""
    is_control = "button" in element.classes or element.getparent().tag == "nav"
    if element.tag == "img":
        element.tag, element.text = "span", element.get("alt")
        element.attrib.clear()
    elif element.tag != "a" or is_control or element.get("aria-label"):
        element.drop_tree()
    else:
        element.tag = "span"
        for name in set(element.attrib) - {"class"}:
            del element.attrib[name]
