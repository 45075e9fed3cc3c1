from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, Protocol

from pydantic import AwareDatetime, BaseModel

from orders.common.text import storable
from orders.models import Shipment
from orders.store.records import EventRecord
from orders.validation import Key, Label

TIMEOUT_SECONDS = 4


class CarrierError(Exception):
    """The service gave no usable answer."""


class BadSignature(Exception):
    pass


class News(BaseModel):
    """A parcel's whole history, as a service knew it at one time."""

    tracking_number: Key
    carrier: Label = ""
    status: str = ""
    events: list[EventRecord] = []
    as_of: AwareDatetime | None = None
    remote_id: Label = ""


def event(at: datetime | str, place: str | None, description: str | None) -> EventRecord:
    return EventRecord.model_validate(
        {"at": at, "place": storable(place or "")[:200], "description": storable(description or "")[:2000]}
    )


class Carrier(Protocol):
    """A tracking service. Reading a malformed answer may raise `LookupError`, `TypeError` or `ValueError`."""

    name: str
    pause: timedelta = timedelta(minutes=30)  # The least time between two look-ups of one number.
    acknowledgement: dict[str, Any] = {}  # The answer to a push.

    def covers(self, parcel: Shipment) -> bool: ...

    def look_up(self, parcel: Shipment, remote_id: str) -> News:
        """Also asks for push updates, if there is no `remote_id` to show that it has."""

    def read_push(self, body: bytes, headers: Mapping[str, str]) -> News | None:
        """A service that sends no pushes can leave this out."""
        raise BadSignature
