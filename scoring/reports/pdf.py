"""Figures as PDF, drawn by the Chrome or Chromium that is installed."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

from plotly.graph_objects import Figure

from scoring.findings import input_error

WIDTH = 640
"""In pixels. At the width of a page's text, labels then come out at about 9 points."""


def check_available() -> None:
    """Raises InputError, which says what to install, if no PDF can be made."""
    if not find_spec("kaleido"):
        raise input_error("", "PDF figures need the pdf extra", 'In a clone, run: pip install ".[pdf]"')
    from choreographer.browsers import Chromium

    if not Chromium.find_browser(skip_local=False):
        raise input_error(
            "", "PDF figures need Chrome or Chromium", "Install one, or set BROWSER_PATH to it."
        )


def pdfs(figures: Sequence[Figure]) -> list[bytes]:
    """One browser draws them all."""
    check_available()
    with ThreadPoolExecutor(1) as thread:  # The caller's may have an event loop already, as in a notebook.
        return thread.submit(asyncio.run, _draw(figures)).result()


async def _draw(figures: Sequence[Figure]) -> list[bytes]:
    from choreographer.browsers import Chromium
    from kaleido import Kaleido

    class Offline(Chromium):
        def get_cli(self) -> list[str]:
            return [
                *super().get_cli(),
                "--disable-background-networking",
                "--host-resolver-rules=MAP * ~NOTFOUND",
            ]

    # MathJax would be fetched from the web.
    async with Kaleido(mathjax=False, browser_cls=Offline) as browser:
        return [
            await browser.calc_fig(figure, {"format": "pdf", "width": WIDTH, "height": figure.layout.height})
            for figure in figures
        ]
