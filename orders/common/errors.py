from django.http import Http404


class ShopError(Exception):
    """Its message is translated, and fit to show to whoever asked."""


class NotFound(ShopError, Http404):
    """The thing is missing, or belongs to someone else. Callers cannot tell which.

    A row can be erased under any page, so one that does not catch this answers 404.
    """


class Refused(ShopError):
    """The request is understood but not allowed."""

    def __init__(self, message: object, *, rule: str = "") -> None:
        super().__init__(message)
        self.rule = rule  # The setting with which the owner could allow it, if there is one.


class TooFast(ShopError):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


class Unreadable(Exception):
    """One record makes no sense, such as an order whose status is unknown. The message says what to do about it."""
