"""The names by which rows appear in addresses."""

import secrets
from typing import Any

from django.core.validators import RegexValidator
from django.db import models

SLUG = r"^[A-Za-z0-9][A-Za-z0-9_-]*\Z"


def random_id() -> str:
    """An id that tells nothing of when its row was made, or how many there are."""
    return secrets.token_hex(10)


def random_id_field() -> Any:
    return models.CharField(max_length=20, unique=True, default=random_id, editable=False)


def slug_field(**options: Any) -> Any:
    rule = RegexValidator(SLUG, "Use letters, digits, - and _, and start with a letter or digit.")
    return models.CharField("short name", max_length=50, validators=[rule], **options)
