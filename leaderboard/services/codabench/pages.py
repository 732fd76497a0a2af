"""A competition's pages, as the Markdown without HTML that the site shows."""

import nh3
from markdown_it import MarkdownIt

from leaderboard.services.errors import UserError
from scoring.files import File
from scoring.formats.text import decode

MAX_BYTES = 2**20
_markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def convert(file: File) -> tuple[str, bool]:
    """Its text, and whether it had images. Markdown that needs no change stays as it was written."""
    from markdownify import markdownify  # Few sites need it, and it takes megabytes.

    if len(file.data) > MAX_BYTES:
        raise UserError(f"The page {file.name} is over the limit of 1 MB. Remove any images from it.")
    if not file.data.strip():
        return "", False
    html = text = decode(file).replace("\0", "")
    if not file.name.lower().endswith((".html", ".htm")):
        tokens = [each for token in _markdown.parse(text) for each in (token, *(token.children or ()))]
        if not {token.type for token in tokens} & {"html_block", "html_inline", "image"}:
            return text, False
        html = _markdown.render(text)
    safe = nh3.clean(html, clean_content_tags={"script", "style", "title"})
    try:
        converted = markdownify(safe, strip=["img"], heading_style="atx", escape_misc=True)
    except RecursionError as error:
        raise UserError(f"The page {file.name} has too many tags inside one another.") from error
    return converted.strip(), "<img" in safe
