"""The addresses of the database, Redis and the mail server, which hold passwords."""

import os
import re
from urllib.parse import quote, urlsplit

from django.core.exceptions import ImproperlyConfigured

# All up to the last @, unless that is inside an option such as /name?user=me@example.org.
LOGIN = re.compile(r"^([\w+]+://)(?![^@]*/\w*\?\w+=)(.*)@")


def read(name: str) -> str:
    """The variable, with the characters of its password escaped, so that none passes for a host or a path."""
    typed = os.environ.get(name, "").strip()
    url = LOGIN.sub(lambda found: f"{found[1]}{quote(found[2], safe=':%')}@", typed)
    try:
        address = urlsplit(url)
        if "," not in address.netloc:  # PostgreSQL takes a list of hosts.
            _ = address.port
    except ValueError:
        # The cause would quote the value.
        raise ImproperlyConfigured(f"{name} must look like scheme://user:password@host:port.") from None
    return url
