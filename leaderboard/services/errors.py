"""Ways in which a service says no. The message is written for whoever asked."""


class UserError(Exception):
    status = 400


class Forbidden(UserError):
    status = 403


class Conflict(UserError):
    status = 409


class TooLarge(UserError):
    status = 413


class TooMany(UserError):
    status = 429


class Unavailable(UserError):
    status = 503
