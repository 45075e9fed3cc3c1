"""The one place that tells how a change turned out: the customer and the model by a turn, and staff by e-mail.

Whoever begins a write calls `report` in the same transaction. What becomes of it later arrives through the outbox.
"""

from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders.changes import label_of, needs_review
from orders.changes.base import STAFF, Actor, lock_customer
from orders.changes.return_steps import RULES
from orders.common.errors import Refused
from orders.models import Delivery, Order, Return, ShopWrite, StockAlert
from orders.outbox import Kind, register
from orders.terms import Terms
from orders.writes.states import Ending, Status, locked
from support_bot.cards.parts import Card, card_of_proposal, order_card
from support_bot.cards.refunds import refund_in_words
from support_bot.cards.replacements import replacement_in_words
from support_bot.cards.returns import amounts_in_words, how_to_send, present_card, return_card, verdict_in_words
from support_bot.chat.actors import change_in
from support_bot.chat.attachments import attach
from support_bot.chat.staff_mail import REQUEST_MAIL, TASK_MAIL
from support_bot.chat.unseen_answers import tell_customer_later
from support_bot.models import Author, Conversation, Proposal
from support_bot.models.attachments import AttachmentData

BACKOFF_SECONDS = [1, 5, 30, 120, 600, 3600, 6 * 3600]


def report(write: ShopWrite) -> None:
    """Tell what is new about a change and what follows it. A status that has already passed is skipped, and none is
    told twice. The caller holds the customer's lock."""
    change = write.follows or write
    news = [each for each in (change, *change.follow_ups.all()) if each.awaits_report]
    ShopWrite.objects.filter(pk__in=[each.pk for each in news]).update(awaits_report=False)
    for each in news:
        if each.status in ShopWrite.WITH_STAFF and not TASK_MAIL.pending(str(each.pk)).exists():
            TASK_MAIL.add(subject=str(each.pk))
    is_new_request = change in news and change.change in ShopWrite.REQUESTS and change.status == Status.DONE
    if is_new_request and change.request_id and needs_review(Terms.model_validate(change.terms)):
        REQUEST_MAIL.add(subject=str(change.request_id))
    conversation = conversation_about(change.customer_id, change.conversation_id)
    if not conversation:
        return
    proposal = conversation.actions.filter(write=change).first()
    told_up_to = conversation.last_seq
    with translation.override(conversation.language):
        if change in news and proposal:
            report_change(conversation, proposal, change)
        elif change in news and change.request and change.is_review and change.status == Status.DONE:
            report_review(conversation, change.request, change)
        else:  # Those two say how the refund and the replacement stand as well.
            for each in news:
                if each.follows and each.status not in ShopWrite.UNDER_WAY:
                    report_follow_up(conversation, proposal, each)
        for each in news:
            made = each.order_made() if each.is_replacement else None
            if made and made.customer_id == conversation.customer_id:
                conversation.add_turn(Author.SYSTEM, card=order_card(made))
    if conversation.turns.filter(seq__gt=told_up_to, is_outcome=True).exists():
        tell_customer_later(conversation)
    if change.request and change.change in ShopWrite.REQUESTS:
        for approval in change.request.shop_writes.filter(actor=RULES, change__in=ShopWrite.APPROVALS):
            report(approval)


def report_change(conversation: Conversation, proposal: Proposal, write: ShopWrite) -> None:
    terms, card = Terms.model_validate(write.terms), None
    # What staff did by hand is not in our copy until it is next read. The order may have gone to another buyer.
    order = Order.objects.filter(customer=conversation.customer_id, number=terms.order_number).first()
    if order and write.ending in (Ending.MADE_HERE, Ending.SENT, Ending.FOUND, Ending.LAPSED):
        conversation.add_turn(Author.SYSTEM, card=order_card(order))
    if write.status == Status.DONE and write.request and not terms.approved_at_once:
        card = return_card(write.request, terms)
    status, outcome = outcome_of(proposal, write, terms)
    # A local shop answers while the customer looks on, unless it has left the change to staff.
    is_at_once = write.is_local or write.change in StockAlert.CHANGES
    is_news = bool(outcome) and (not is_at_once or terms.by_staff)
    staff = staff_named(write.decided_by) if write.ending in (Ending.BY_HAND, Ending.DECLINED) else None
    set_outcome(conversation, proposal, status, outcome, card=card, is_outcome=is_news, staff=staff)


def outcome_of(proposal: Proposal, write: ShopWrite, terms: Terms) -> tuple[Proposal.Status, str]:
    if write.status in ShopWrite.UNDER_WAY:
        return Proposal.Status.APPLYING, ""
    if write.status == Status.PENDING:
        return Proposal.Status.APPLYING, refund_in_words(write)
    if write.ending == Ending.DECLINED:
        lines = [_("Sorry, staff have declined this change."), note_in_words(write.reason)]
        return Proposal.Status.REFUSED, "\n".join(lines)
    if write.status == Status.REFUSED:
        return Proposal.Status.REFUSED, nothing_changed(write.reason)
    status = Proposal.Status.DONE if write.status == Status.DONE else Proposal.Status.WITH_STAFF
    if write.is_refund and not write.is_local:
        return status, refund_in_words(write)
    if write.status == Status.DONE:
        try:
            done = change_in(proposal, Actor(write.actor)).outcome(terms)
        except Refused:  # Its plug-in was removed while it was with staff.
            done = _("“%(change)s” is done.") % {"change": label_of(terms.change)}
        if write.change == ShopWrite.INVOICE and write.reason:
            done = "\n".join([done, note_in_words(write.reason)])
        return status, with_money(done, write, terms)
    if terms.by_staff:
        return status, _("Your request is with staff. Nothing has changed yet, and we will tell you here when it has.")
    return status, _("The shop has not confirmed this change, so a person will finish it. We will tell you here.")


def with_money(outcome: str, write: ShopWrite, terms: Terms) -> str:
    """In a local shop no real money moves, and the words must not claim more."""
    if write.is_local and terms.all_movements() and not (needs_review(terms) or terms.approved_at_once):
        outcome = _("%(outcome)s The amounts shown are recorded for the shop to settle.") % {"outcome": outcome}
    return "\n".join([outcome, *map(follow_up_in_words, write.follow_ups.all())])


def follow_up_in_words(write: ShopWrite) -> str:
    return replacement_in_words(write) if write.is_replacement else refund_in_words(write)


def report_review(conversation: Conversation, request: Return, write: ShopWrite) -> None:
    """It is whole without the card, as the e-mail and the model get only the words."""
    terms = Terms.model_validate(write.terms)
    if write.change in ShopWrite.APPROVALS and request.status != Return.Status.APPROVED:
        return  # It has been settled since, which is told instead.
    lines = [with_money(verdict_in_words(request, terms), write, terms)]
    label = None
    if request.status == Return.Status.APPROVED:
        lines += how_to_send(request)
        label = unsent_label(conversation, request)
    elif write.is_local:
        lines += amounts_in_words(request, terms)
    if terms.reason:
        lines.append(note_in_words(terms.reason))
    card = present_card(request) if request.status == Return.Status.APPROVED else return_card(request, terms)
    text, staff = "\n".join(lines), staff_named(write.actor)
    attach(conversation.add_turn(Author.SYSTEM, text, card=card, staff=staff, attachments=label, is_outcome=True))


def unsent_label(conversation: Conversation, request: Return) -> list[AttachmentData] | None:
    """It is a file of the customer's conversation, so nobody else can fetch it."""
    is_there = request.label and conversation.attachments.filter(pk=request.label["id"], turn=None).exists()
    return [request.label] if is_there and request.label else None


def report_follow_up(conversation: Conversation, proposal: Proposal | None, write: ShopWrite) -> None:
    card = card_of_proposal(proposal) if proposal else None
    staff = staff_named(write.decided_by or write.actor)
    text = follow_up_in_words(write)
    conversation.add_turn(Author.SYSTEM, text, action=proposal, card=card, staff=staff, is_outcome=True)


def report_from_the_outbox(delivery: Delivery) -> None:
    write = ShopWrite.objects.filter(pk=delivery.body).first()
    if write:
        with locked(write) as current:
            report(current)


@transaction.atomic
def report_decided_in_the_shop(delivery: Delivery) -> None:
    """Only to the customer who asked here. The order may have been given to another buyer since."""
    asked_here = Return.objects.filter(pk=delivery.body).exclude(conversation_id=None)
    customer_id = asked_here.values_list("order__customer", flat=True).first()
    if not customer_id:
        return
    lock_customer(customer_id)
    request = asked_here.filter(order__customer=customer_id).exclude(status=Return.Status.REQUESTED).first()
    conversation = request and conversation_about(customer_id, request.conversation_id)
    if not (request and conversation) or conversation.turns.filter(client_id=delivery.message_id).exists():
        return
    terms = Terms(change=f"request_{request.kind}", order_number=request.order.number, currency=request.order.currency)
    with translation.override(conversation.language):
        steps = how_to_send(request) if request.status == Return.Status.APPROVED else []
        text, card = "\n".join([verdict_in_words(request, terms), *steps]), return_card(request, terms)
    conversation.add_turn(Author.SYSTEM, text, card=card, client_id=delivery.message_id, is_outcome=True)
    tell_customer_later(conversation)


def set_outcome(
    conversation: Conversation,
    proposal: Proposal,
    status: Proposal.Status,
    outcome: str,
    *,
    card: Card | None = None,
    **turn: object,
) -> None:
    """Every change of a proposal's status is a turn. A `card` takes the place of the proposal's own."""
    proposal.status, proposal.outcome = status, outcome
    proposal.save(update_fields=["status", "outcome"])
    if proposal.is_draft:  # The end of one that the customer never saw is no news to them.
        turn |= {"is_draft": True, "unsent": True}
    conversation.add_turn(Author.SYSTEM, outcome, action=proposal, card=card or card_of_proposal(proposal), **turn)


def conversation_about(customer_id: str, pk: UUID | None) -> Conversation | None:
    """Locked. If that one has been erased, the customer's latest, if any. The caller holds the customer's lock."""
    conversations = Conversation.objects.select_for_update(no_key=True).filter(customer=customer_id)
    return conversations.filter(pk__in=[pk]).first() or conversations.order_by("updated_at").last()


def staff_named(actor: str) -> User | None:
    return User.objects.filter(username=actor.removeprefix(STAFF)).first() if actor.startswith(STAFF) else None


def nothing_changed(reason: str) -> str:
    return _("Nothing was changed. %(reason)s") % {"reason": reason}


def note_in_words(note: str) -> str:
    return _("Note from the shop: %(note)s") % {"note": note}


register(Kind(Delivery.WRITE_REPORT, gettext_lazy("News of a change"), report_from_the_outbox, BACKOFF_SECONDS))
register(Kind(Delivery.RETURN_REPORT, gettext_lazy("News of a return"), report_decided_in_the_shop, BACKOFF_SECONDS))
