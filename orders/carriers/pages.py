"""Where a customer can follow a parcel on the web."""

import re
from urllib.parse import quote

from orders.models import Shipment
from orders.models.parcels import chinese_carrier

PAGES = {
    "ups": "https://www.ups.com/track?tracknum={number}",
    "usps": "https://tools.usps.com/go/TrackConfirmAction?tLabels={number}",
    "fedex": "https://www.fedex.com/fedextrack/?trknbr={number}",
    "dhl": "https://www.dhl.com/global-en/home/tracking.html?tracking-id={number}",
    "royalmail": "https://www.royalmail.com/track-your-item#/tracking-results/{number}",
}
# Chinese carriers' own pages mostly take no number in the address, so theirs is their page at Kuaidi100.
CHINESE_PAGE = "https://www.kuaidi100.com/chaxun?com={carrier}&nu={number}"


def tracking_page(parcel: Shipment) -> str:
    """Empty if the carrier is not known. The host is always one of ours, never the shop's or a carrier's text."""
    code = chinese_carrier(parcel.carrier)
    name = re.sub(r"\W|express|ground|ecommerce", "", parcel.carrier.lower())
    page = CHINESE_PAGE if code else PAGES.get(name, "")
    return page.format(carrier=code, number=quote(parcel.tracking_number, safe=""))
