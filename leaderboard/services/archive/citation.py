"""The BibTeX entry of a challenge."""

from urllib.parse import quote

from django.db.models import Max

from leaderboard.models import Challenge, Phase
from scoring.exports import latex_text


def format_bibtex(challenge: Challenge, url: str) -> str:
    """Its year is that of the last official results. The site knows organizers only by their addresses."""
    dates = challenge.phases.exclude(kind=Phase.Kind.POST).aggregate(
        published=Max("first_published"), opened=Max("opens")
    )
    year = (dates["published"] or dates["opened"] or challenge.created).year
    title = _escape(challenge.title)
    fields = {
        "title": f"{{{title}}}",
        "author": f"{{Organizers of {title}}}",
        "year": str(year),
        "howpublished": "Shared task",
        "url": quote(url, safe="%/:?#[]@!$&()*+,;="),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{challenge.slug}-{year},\n{lines}}}\n"


def _escape(text: str) -> str:
    """BibTeX counts a brace even after a backslash."""
    return latex_text(text).replace(r"\{", r"\textbraceleft{}").replace(r"\}", r"\textbraceright{}")
