"""Which conversations made work for staff, and why, from recorded facts. Nobody's words are read."""

import json
from collections import defaultdict
from contextlib import suppress
from uuid import UUID

from django.db.models import Q, QuerySet

from orders.changes import CHANGES, needs_review
from orders.models import ShopWrite
from orders.terms import Terms
from support_bot.models import WEB, ChannelMessage, Conversation, Handoff, Proposal, StaffTask, ToolCall
from support_bot.teaching.content import name_from

# A reason is a kind, or "kind:subject". `desk.views.reasons` has the words and the link for each kind.
Reasons = defaultdict[UUID, set[str]]


def reasons_for_staff(begun: QuerySet[Conversation]) -> Reasons:
    """Each conversation that needed staff has at least one, and no other is listed."""
    reasons: Reasons = defaultdict(set)
    for pk, reason in [*of_handoffs(begun), *of_tasks(begun), *of_drafts(begun), *of_changes(begun)]:
        reasons[pk].add(reason)
    for pk in begun.filter(needed_person=True).values_list("pk", flat=True):
        reasons[pk] = reasons[pk] or {"stepped_in"}
    return reasons


def of_handoffs(begun: QuerySet[Conversation]) -> list[tuple[UUID, str]]:
    """That a person was called for says little, so what stood in the assistant's way before it takes its place."""
    handoffs = Handoff.objects.filter(conversation__in=begun, asked_at__isnull=False)
    calls = defaultdict(list)
    for call in (
        ToolCall.objects.filter(conversation__in=handoffs.values("conversation")).defer("result").order_by("pk")
    ):
        calls[call.conversation_id].append(call)
    found = []
    for handoff in handoffs:
        reasons = [handoff.reason or "unrecorded"]
        if handoff.reason in (Handoff.Reason.ASKED, Handoff.Reason.ASSISTANT, ""):
            earlier = [
                call
                for call in calls[handoff.conversation_id]
                if handoff.asked_at and call.created_at <= handoff.asked_at
            ]
            reasons = obstacles_in(earlier) or reasons
        found += [(handoff.conversation_id, reason) for reason in reasons]
    return found


def obstacles_in(calls: list[ToolCall]) -> list[str]:
    obstacles = []
    for call in calls:
        if call.rule:
            obstacles.append(f"rule:{call.rule}")
        elif call.found_nothing:
            obstacles.append("no_article")
        elif call.tool in CHANGES and call.is_error and call.version is not None:
            obstacles.append(f"refused:{call.tool}")
        elif call.tool == "read_procedure" and not call.is_error:
            with suppress(ValueError):  # The audit cuts a long input short.
                obstacles.append(f"procedure:{name_from(str(json.loads(call.input)['name']))}")
    return obstacles


def of_tasks(begun: QuerySet[Conversation]) -> list[tuple[UUID, str]]:
    tasks = StaffTask.objects.filter(conversation__in=begun)
    return [(pk, "task") for pk in tasks.values_list("conversation", flat=True)]


def of_drafts(begun: QuerySet[Conversation]) -> list[tuple[UUID, str]]:
    for_staff = Q(decided_by__isnull=False) | Q(status=ChannelMessage.Status.DRAFT)
    drafts = ChannelMessage.objects.filter(for_staff, conversation__in=begun).values_list("conversation", "channel")
    return [(pk, "chat_draft" if channel == WEB else f"draft:{channel}") for pk, channel in drafts]


def of_changes(begun: QuerySet[Conversation]) -> list[tuple[UUID, str]]:
    """Confirmed changes that were left to staff, whether or not they have come to them yet."""
    agreed = (Proposal.Status.APPLYING, Proposal.Status.WITH_STAFF, Proposal.Status.DONE)
    confirmed = Proposal.objects.filter(Q(status__in=agreed) | Q(write__isnull=False), conversation__in=begun)
    found = []
    for proposal in confirmed.select_related("write").prefetch_related("write__follow_ups"):
        terms = Terms.model_validate(proposal.terms)
        if terms.concerns:
            reasons = [f"concern:{concern.kind}" for concern in terms.concerns]
        elif terms.by_staff:
            reasons = [f"by_hand:{terms.change}"]
        elif terms.report and terms.report.for_staff:
            reasons = [f"problem:{terms.report.for_staff}"]
        elif needs_review(terms):
            reasons = [f"review:{terms.change}"]
        else:
            reasons = (
                [of_write(write) for write in (proposal.write, *proposal.write.follow_ups.all())]
                if proposal.write
                else []
            )
        found += [(proposal.conversation_id, reason) for reason in reasons if reason]
    return found


def of_write(write: ShopWrite) -> str:
    """Empty if it went through by itself."""
    if write.status not in ShopWrite.WITH_STAFF and not write.decided_by:
        return ""
    if not write.is_refund:
        return f"by_hand:{write.change}"
    is_by_hand = (
        write.status in (ShopWrite.Status.BY_HAND, ShopWrite.Status.IN_DOUBT)
        or write.ending == ShopWrite.Ending.BY_HAND
    )
    return "refund_by_hand" if is_by_hand else "refund_approval"
