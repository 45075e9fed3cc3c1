import json
import re
from decimal import Decimal

import msgspec
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.store.importer import SECTIONS, Shop

RECORD = msgspec.json.Decoder(float_hook=Decimal)


def read_shop_json(content: bytes, encoding: str | None = None) -> Shop:
    """Records stay as slices of the file until their turn: as objects, a large shop takes ten times the memory."""
    lists = ", ".join(SECTIONS)
    try:
        encoding = encoding or json.detect_encoding(content)
        if encoding != "utf-8":
            content = content.decode(encoding).encode()
        shop = msgspec.json.decode(content, type=dict[str, list[msgspec.Raw]])
    except msgspec.ValidationError:
        raise Refused(_("The shop format is one JSON object with the lists %(lists)s.") % {"lists": lists}) from None
    except (ValueError, RecursionError) as error:
        raise not_json(error, content) from None
    for name in shop.keys() - SECTIONS.keys():
        raise Refused(_("%(name)r is not one of %(lists)s.") % {"name": name[:60], "lists": lists})
    return Shop({name: map(decoded, records) for name, records in shop.items()}, sum(map(len, shop.values())))


def decoded(record: msgspec.Raw) -> object:
    try:
        return RECORD.decode(record)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise not_json(error, bytes(record)) from None


def not_json(error: Exception, content: bytes) -> Refused:
    """Quotes the place, as a byte's number does not show that an exporter wrote `NaN` there."""
    reason = str(error)
    place = re.search(r"\(byte (\d+)\)", reason)
    if place:
        reason += f": {content[max(int(place[1]) - 30, 0) : int(place[1]) + 10].decode(errors='replace')!r}"
    return Refused(_("This is not valid JSON: %(reason)s") % {"reason": reason})
