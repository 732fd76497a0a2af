"""Every URL pattern of the site, and a walk that requests each and reads all that comes back."""

import copy
import io
import zipfile
from dataclasses import dataclass
from itertools import product
from urllib.parse import urlencode

from django.contrib.messages import get_messages
from django.db import transaction
from django.urls import get_resolver
from django.utils.regex_helper import normalize


@dataclass(frozen=True)
class Route:
    template: str
    """Such as "entries/%(entry)s/"."""
    parameters: tuple[str, ...]

    def paths(self, samples):
        values = product(*(self._values(name, samples) for name in self.parameters))
        return ["/" + self.template % dict(zip(self.parameters, each, strict=True)) for each in values]

    def _values(self, parameter, samples):
        """A parameter that has no sample is an error, so a new kind of route cannot pass unvisited."""
        for key, values in samples.items():
            text, _, name = key.rpartition(" ")
            if text and text in self.template and name == parameter:
                return values
        assert parameter in samples, f"Add {parameter!r} to Scene.samples, for {self.template}"
        return samples[parameter]


def every_route():
    def walk(patterns, prefix):
        for each in patterns:
            regex = prefix + each.pattern.regex.pattern.removeprefix("^")
            if hasattr(each, "url_patterns"):
                yield from walk(each.url_patterns, regex)
            else:
                template, parameters = normalize(regex)[0]
                yield Route(template, tuple(parameters))

    return list(dict.fromkeys(walk(get_resolver().url_patterns, "")))


def undone(client, method, path, form=()):
    """Send a request that may change something, and take the change back."""
    cookies = copy.deepcopy(client.cookies)
    json, encoded = ("{}", "application/json"), (urlencode(form), "application/x-www-form-urlencoded")
    with transaction.atomic():
        response = client.generic(method, path, *(json if path.startswith("/api/") else encoded))
        transaction.set_rollback(True)
    client.cookies = cookies
    return response


def text(response):
    """Headers, body and the messages left for the next page, with archives unpacked."""
    body = b"".join(response.streaming_content) if response.streaming else response.content
    notes = [str(message) for message in get_messages(response.wsgi_request)]
    return "\n".join([str(response.headers), *notes, _unpacked(body)])


def _unpacked(data):
    if not data.startswith(b"PK\x03\x04"):
        return data.decode(errors="replace")
    archive = zipfile.ZipFile(io.BytesIO(data))
    return "\n".join(f"{name}\n{_unpacked(archive.read(name))}" for name in archive.namelist())
