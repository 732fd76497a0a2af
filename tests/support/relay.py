"""Lets a team's commands speak to the site in this process."""

from functools import partial

import httpx

from tests.support import factories


def connect(monkeypatch, player):
    def respond(request):
        factories.work()
        kind = request.headers.get("Content-Type", "")
        key = {"Idempotency-Key": request.headers.get("Idempotency-Key", "")}
        path = request.url.raw_path.decode()
        answer = player.api.generic(request.method, path, request.read(), kind, headers=key)
        return httpx.Response(answer.status_code, json=answer.json())

    monkeypatch.setattr(httpx, "Client", partial(httpx.Client, transport=httpx.MockTransport(respond)))
