"""As a write to the connected shop moves on, the customer is told, and staff are told when it needs them."""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from orders.changes import CHANGES, label_of
from orders.models import ShopWrite
from orders.terms import Terms
from orders.writes.writing import LISTENERS, WITH_STAFF
from support_bot.cards.parts import card_of_proposal, order_card
from support_bot.cards.refunds import refund_in_words, with_refunds
from support_bot.cards.returns import return_card
from support_bot.chat.notifications import TASK_MAIL, tell_customer_later
from support_bot.chat.proposals import close_proposal, refuse, report_done
from support_bot.desk.returns import conversation_about, note_in_words, verdict_in_words
from support_bot.models import Author, Conversation, Proposal

Status = ShopWrite.Status


def tasks_for_staff() -> QuerySet[ShopWrite]:
    return ShopWrite.objects.filter(status__in=WITH_STAFF)


def report(write: ShopWrite) -> None:
    """The caller holds the customer's lock and no order's, so a conversation's may be taken."""
    for task in (write, *write.refunds.all()):
        if task.status in WITH_STAFF and not TASK_MAIL.pending(str(task.pk)).exists():
            TASK_MAIL.add(subject=str(task.pk))
    change = write.follows or write
    if not (conversation := conversation_about(write.customer_id, change.conversation_id)):
        return
    proposal = conversation.actions.filter(write=change).first()
    told_up_to = conversation.last_seq
    with translation.override(conversation.language):
        if write.follows:
            report_refund(conversation, proposal, write)
        elif proposal:
            report_change(conversation, proposal, write)
        elif write.change.startswith(("accept_", "reject_")) and write.status == Status.DONE:
            report_review(conversation, write)
    if conversation.last_seq > told_up_to and write.status != Status.APPLYING:
        tell_customer_later(conversation)


def report_change(conversation: Conversation, proposal: Proposal, write: ShopWrite) -> None:
    terms = Terms.model_validate(write.terms)
    if write.status == Status.APPLYING:
        close_proposal(conversation, proposal, Proposal.Status.APPLYING, "")
    elif write.status == Status.DONE:
        is_refund = write.change == ShopWrite.REFUND
        outcome = refund_in_words(write) if is_refund else with_refunds(outcome_of(terms), write)
        report_done(conversation, proposal, terms, outcome)
    elif write.status == Status.REFUSED and proposal.status == Proposal.Status.WITH_STAFF and write.decided_by:
        note = _("Note from the shop: %(note)s") % {"note": write.reason}
        outcome = "\n".join([_("Sorry, staff have declined this change."), note])
        close_proposal(conversation, proposal, Proposal.Status.REFUSED, outcome)
    elif write.status == Status.REFUSED:
        # The shop may have given the order to another buyer.
        if order := write.customer.orders.filter(pk__in=[write.order_id]).first():
            conversation.add_turn(Author.SYSTEM, card=order_card(order))
        refuse(conversation, proposal, write.reason)
    elif write.change == ShopWrite.REFUND:
        close_proposal(conversation, proposal, Proposal.Status.WITH_STAFF, refund_in_words(write))
    else:
        outcome = (
            _("Your request is with staff. Nothing has changed yet, and we will tell you here when it has.")
            if terms.by_staff
            else _("The shop has not confirmed this change, so a person will finish it. We will tell you here.")
        )
        close_proposal(conversation, proposal, Proposal.Status.WITH_STAFF, outcome)


def outcome_of(terms: Terms) -> str:
    """Its plug-in may have been removed while it was with staff."""
    if terms.change in CHANGES:
        return CHANGES[terms.change].outcome(terms)
    return _("“%(change)s” is done.") % {"change": label_of(terms.change)}


def report_refund(conversation: Conversation, proposal: Proposal | None, refund: ShopWrite) -> None:
    assert refund.follows
    if refund.status == Status.APPLYING:
        return  # Its outcome follows in a moment.
    staff = staff_named(refund.decided_by or refund.follows.actor)
    card = card_of_proposal(proposal) if proposal else None
    conversation.add_turn(Author.SYSTEM, refund_in_words(refund), action=proposal, card=card, staff=staff)


def report_review(conversation: Conversation, write: ShopWrite) -> None:
    assert write.request
    write.request.refresh_from_db()
    terms = Terms.model_validate(write.terms)
    text = "\n".join([with_refunds(verdict_in_words(write.request, terms), write), *note_in_words(terms)])
    conversation.add_turn(Author.SYSTEM, text, card=return_card(write.request, terms), staff=staff_named(write.actor))


def staff_named(actor: str) -> User | None:
    kind, _colon, username = actor.partition(":")
    return User.objects.filter(username=username).first() if kind == "staff" else None


LISTENERS.append(report)
