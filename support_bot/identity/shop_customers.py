"""Which customer a shop's token means, and making one who was never imported."""

import json
from typing import NamedTuple

from django.utils import timezone

from orders.models import Customer, UnreadableRecord
from orders.shops import connected_shop
from orders.shops.batches import list_for_staff
from orders.shops.moving import is_at_a_new_address
from orders.store.from_shop import buyers


class ShopClaims(NamedTuple):
    sub: str
    name: str
    verified_email: str  # Empty unless the shop vouches for it.


def find_customer_id(claims: ShopClaims) -> str:
    """`sub` decides if it names anyone. The address counts only after that, and only if it is one customer's."""
    ids, is_address = Customer.objects.values_list("pk", flat=True), "@" in claims.sub
    named = list(ids.filter(pk__iexact=claims.sub) if is_address else ids.filter(pk=claims.sub))
    if named:
        if len(named) > 1:
            # A token may have made one spelling before an import brought another, which has the orders.
            named = list(ids.filter(pk__in=named).exclude(import_digests=[])) or named
        return claims.sub if claims.sub in named else min(named)
    if claims.verified_email:
        owners = ids.filter(email__iexact=claims.verified_email)[:2]
        if len(owners) == 1:
            return owners[0]
    return claims.sub.lower() if is_address else claims.sub


def is_clashing(claims: ShopClaims) -> bool:
    """Whether a file or another shop may have given this ID to someone else. Once listed, the sync asks the shop."""
    shop = connected_shop()
    customer = Customer.objects.filter(pk=claims.sub).first() if shop else None
    if shop and customer and is_at_a_new_address(shop):
        return True
    if not customer or not buyers.may_be_someone_else(customer):
        return False
    if UnreadableRecord.objects.filter(kind="customer", shop_id=customer.pk).exists():
        return True
    # No sync has met a buyer who has yet to order.
    is_unlike = buyers.is_unlike(customer, claims.name, claims.verified_email)
    if is_unlike:
        list_for_staff("customer", customer.pk, str(buyers.Clash(customer.pk)), timezone.now())
    return is_unlike


def ensure_customer(customer_id: str, claims: ShopClaims) -> Customer:
    said = {name: value for name, value in (("name", claims.name), ("email", claims.verified_email)) if value}
    # Kept as what the shop last said, so that an import replaces these and sees no conflict.
    return Customer.objects.get_or_create(pk=customer_id, defaults=said | {"imported": json.dumps(said)})[0]
