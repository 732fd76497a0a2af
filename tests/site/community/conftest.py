import pytest

from tests.support import factories


@pytest.fixture
def delivered(settings, mailoutbox):
    """Returns the mail that was sent since it was last called, as {address: [message]}."""
    settings.SENDS_MAIL = True

    def collect():
        factories.work()
        found = {}
        for message in mailoutbox:
            found.setdefault(message.to[0], []).append(message)
        mailoutbox.clear()
        return found

    return collect
