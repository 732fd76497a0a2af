"""A mail backend that tells a refused message from one whose fate is unknown."""

import smtplib

from django.core.mail.backends import smtp

SEND_THE_MESSAGE = 354
# A server may scan a message, or pass it on, before it confirms it.
CONFIRMATION_FACTOR = 10


class Unconfirmed(Exception):
    """The mail server got the whole message and gave no answer, so it has probably been delivered."""


class _Client(smtplib.SMTP):
    last_code = 0

    def getreply(self) -> tuple[int, bytes]:
        confirming, self.last_code = self.last_code == SEND_THE_MESSAGE, 0
        if self.sock:
            self.sock.settimeout(self.timeout * (CONFIRMATION_FACTOR if confirming else 1))
        try:
            self.last_code, text = super().getreply()
        except smtplib.SMTPServerDisconnected as error:
            if confirming:
                raise Unconfirmed(Unconfirmed.__doc__) from error
            raise
        return self.last_code, text


class _SSLClient(_Client, smtplib.SMTP_SSL):
    pass


class EmailBackend(smtp.EmailBackend):
    @property
    def connection_class(self) -> type[smtplib.SMTP]:
        return _SSLClient if self.use_ssl else _Client
