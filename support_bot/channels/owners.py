"""Whose an address is. The shop's data changes, so this is asked for every message, in and out."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from orders.accounts import kind_of, may_sign_in
from orders.changes.base import lock_customer
from orders.models import Customer
from support_bot.channels.base import CHANNELS, Channel
from support_bot.models import WEB, AddressProof, Conversation, Proposal

PROOF_LASTS = timedelta(days=90)


def customers_at(channel: Channel, address: str) -> list[Customer]:
    """By the shop's data or, where that names nobody, by what the sender has proved."""
    customers = channel.customers_at(address) or proved_by(channel, address)
    return [customer for customer in customers if may_sign_in(customer)]


def proved_by(channel: Channel, address: str) -> list[Customer]:
    proofs = AddressProof.objects.filter(channel=channel.name, address=address, expires_at__gt=timezone.now())
    proof = proofs.select_related("conversation__customer__user").order_by("pk").last()
    return [proof.conversation.customer] if proof and proof.conversation.customer else []


def remember_proof(conversation: Conversation) -> None:
    conversation.address_proofs.create(
        channel=conversation.channel, address=conversation.address, expires_at=timezone.now() + PROOF_LASTS
    )


def accounts_to_choose_from(conversation: Conversation, channel: Channel) -> list[Customer]:
    """A registered buyer and a guest who share the sender's address. Two of a kind may be two people."""
    customers = customers_at(channel, conversation.address)
    return customers if len({kind_of(customer) for customer in customers}) == len(customers) > 1 else []


def only_customer_at(channel: Channel, address: str) -> Customer | None:
    customers = customers_at(channel, address)
    return customers[0] if len(customers) == 1 else None


def may_hear_of(conversation: Conversation, channel: Channel, address: str) -> bool:
    """An account's conversation goes on only while the address is still that account's."""
    if conversation.channel == WEB:
        return address == conversation.address_when_away
    return not conversation.customer or conversation.customer in customers_at(channel, address)


def link_is_with_the_customer(proposal: Proposal) -> bool:
    """Whether the address that the proposal was sent to is still theirs."""
    conversation, seq = proposal.conversation, proposal.turns.values("seq")[:1]
    return all(
        message.channel in CHANNELS and may_hear_of(conversation, CHANNELS[message.channel], message.address)
        for message in conversation.channel_messages.filter(first_seq__lte=seq, last_seq__gte=seq).exclude(channel=WEB)
    )


def recognise_visitor(conversation: Conversation, channel: Channel, address: str) -> None:
    """The shop may have come to know the address."""
    customer = only_customer_at(channel, address) if conversation.visitor_id else None
    if customer:
        with transaction.atomic():
            lock_customer(customer.pk)
            Conversation.objects.filter(pk=conversation.pk, customer=None).update(visitor=None, customer=customer)
        conversation.refresh_from_db()
