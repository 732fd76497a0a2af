"""Ways in which a service says no. The message is written for whoever asked."""


class Refusal(Exception):
    status = 400


class Forbidden(Refusal):
    status = 403


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class TooMany(Refusal):
    status = 429


class Unavailable(Refusal):
    status = 503
