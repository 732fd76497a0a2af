"""A team's links to its system paper and its code."""

import re
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction
from django.utils.encoding import iri_to_uri

from leaderboard.models import Team
from leaderboard.models.teams import MAX_LINK
from leaderboard.services import boards
from leaderboard.services.errors import UserError

# How people write a link without its start, and the address that each stands for.
SHORT_FORMS = {
    r"(?:doi:\s*)?(10\.\d{4,9}/\S+)": r"https://doi.org/\1",
    r"arxiv:\s*(\d{4}\.\d{4,5}(v\d+)?)": r"https://arxiv.org/abs/\1",
    r"([\w-]+(\.[\w-]+)+/\S*)": r"https://\1",
}


def clean_link(typed: str) -> str:
    """An address of the web in ASCII, which is safe as a link and cannot pass for another site's."""
    link = typed.strip()
    if not link:
        return ""
    if len(link) > MAX_LINK:
        raise UserError(f"A link may have {MAX_LINK} characters.")
    for pattern, address in SHORT_FORMS.items():
        if short := re.fullmatch(pattern, link, re.IGNORECASE):
            link = short.expand(address)
    try:
        URLValidator(["http", "https"])(link)
        parts = urlsplit(link)
        link = iri_to_uri(parts._replace(netloc=parts.netloc.encode("idna").decode()).geturl())
    except (ValidationError, ValueError) as error:
        raise UserError(
            "Give one web address, such as https://aclanthology.org/2027.x-1.2, or a DOI."
        ) from error
    if "@" in parts.netloc:
        raise UserError("Give a link without a user name or a password, since others will see it.")
    if len(link) > MAX_LINK:
        raise UserError(f"A link may have {MAX_LINK} characters.")
    return link


@transaction.atomic
def save(team: Team, paper_url: str, code_url: str) -> None:
    """Also after publishing, since papers mostly appear later. That changes no published rank."""
    team.challenge.lock()
    Team.objects.filter(pk=team.pk).update(paper_url=clean_link(paper_url), code_url=clean_link(code_url))
    boards.invalidate_all(team.challenge)
