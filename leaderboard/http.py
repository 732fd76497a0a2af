"""Files and JSON, in and out, for pages and the API alike."""

import msgspec
from django.core.files.uploadedfile import UploadedFile
from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from scoring.files import File


def uploaded(file: UploadedFile) -> File:
    return File(file.name or "file", file.read())


def download(file: File | None) -> HttpResponse:
    """Always an attachment of no known type, so that a browser runs nothing that a user uploaded."""
    if file is None:
        raise Http404
    headers = {"Content-Disposition": content_disposition_header(True, file.name)}
    return HttpResponse(file.data, content_type="application/octet-stream", headers=headers)


def json(value: object, status: int = 200) -> HttpResponse:
    """Dataclasses as they are, many times faster than validating them against the schema again."""
    return HttpResponse(msgspec.json.encode(value), content_type="application/json", status=status)
