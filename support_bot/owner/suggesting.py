"""Turns unanswered questions into articles and procedures for the owner to approve.

A suggestion is worked out when it is shown, and never stored. So it goes when its conversations are erased.
"""

from collections.abc import Collection
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from support_bot.help.index import save_article
from support_bot.help.terms import VAGUE_TERMS, terms_in
from support_bot.help.titles import make_article
from support_bot.lib.logs import MASK, PERSONAL_TEXT
from support_bot.models import Article, Author, Conversation, Gap, Rating, Turn
from support_bot.personal_data import traces
from support_bot.personal_data.details import Scrubber
from support_bot.personal_data.mentions import Mentions, PersonalDetails
from support_bot.teaching.content import Procedure
from support_bot.teaching.editing import add_procedure

LATEST_QUESTIONS = 500
COMPARED_LENGTH = 300
# Of the terms in two questions, the share that both must have.
ALIKE = 0.5
EXAMPLES = 5
STAFF_REPLIES = 5


@dataclass(frozen=True)
class Question:
    gap: Gap
    asked: frozenset[str]
    searched: frozenset[str]  # A model's key words are often alike where customers' own are not.

    def likeness(self, other: "Question") -> float:
        return max(overlap(self.asked, other.asked), overlap(self.searched, other.searched))


@dataclass(frozen=True)
class Suggestion:
    gaps: list[Gap]  # They all ask the same thing. The newest is first.
    answered: Gap | None  # The newest that staff went on to answer.

    @property
    def examples(self) -> list[Gap]:
        """One of each wording. The shortest come first, as they have the least of anyone's own story."""
        by_wording = {gap.question: gap for gap in reversed(self.gaps)}
        return sorted(by_wording.values(), key=lambda gap: len(gap.question))[:EXAMPLES]

    def question(self) -> str:
        gap = self.examples[0]
        return " ".join(without_details(gap.question, gap.conversation).split())

    def answer(self) -> str:
        if not self.answered:
            return ""
        replies = "\n\n".join(turn.text for turn in staff_replies_to(self.answered))
        return without_details(replies, self.answered.conversation)

    def sources(self) -> set[Conversation]:
        """Those whose words the owner is shown."""
        return {gap.conversation for gap in [*self.examples, self.answered] if gap}


def open_gaps() -> QuerySet[Gap]:
    return Gap.objects.select_related("conversation__customer").order_by("-pk")


def suggestions() -> list[Suggestion]:
    """The most asked first."""
    groups: list[list[Question]] = []
    gaps = list(open_gaps()[:LATEST_QUESTIONS])
    for gap in gaps:
        question = Question(gap, key_terms(gap.question), key_terms(gap.query))
        # Only with each group's first, or a chain of near misses would join questions that share nothing.
        nearest = max(groups, key=lambda group: question.likeness(group[0]), default=None)
        if nearest and question.likeness(nearest[0]) >= ALIKE:
            nearest.append(question)
        else:
            groups.append([question])
    answered = answered_among(gaps)
    groups.sort(key=len, reverse=True)
    return [suggestion_of([question.gap for question in group], answered) for group in groups]


def suggestion_from(ids: Collection[int]) -> Suggestion:
    gaps = list(open_gaps().filter(pk__in=ids))
    if not gaps:
        raise Refused(_("That suggestion has already been dealt with."))
    return suggestion_of(gaps, answered_among(gaps))


def suggestion_of(gaps: list[Gap], answered: set[Gap]) -> Suggestion:
    return Suggestion(gaps, next((gap for gap in gaps if gap in answered), None))


def key_terms(text: str) -> frozenset[str]:
    """Without numbers, which tell orders apart and not subjects."""
    terms = frozenset(term for term in terms_in(text[:COMPARED_LENGTH]) if term.isalpha()) - VAGUE_TERMS
    return terms or frozenset([text])


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / len(one | other)


def staff_replies() -> QuerySet[Turn]:
    """An answer that the customer found unhelpful settled nothing."""
    return Turn.objects.filter(author=Author.STAFF).exclude(text="").exclude(conversation__rating=Rating.DOWN)


def answered_among(gaps: list[Gap]) -> set[Gap]:
    replies = staff_replies().filter(conversation__in={gap.conversation_id for gap in gaps})
    last_reply_at = dict(replies.order_by("created_at").values_list("conversation", "created_at"))
    return {gap for gap in gaps if last_reply_at.get(gap.conversation_id, gap.created_at) > gap.created_at}


def staff_replies_to(gap: Gap) -> list[Turn]:
    return list(staff_replies().filter(conversation=gap.conversation, created_at__gt=gap.created_at)[:STAFF_REPLIES])


def identifying(conversation: Conversation) -> Mentions:
    """What is on record of whoever asked, and any address or phone that they typed."""
    typed = conversation.turns.filter(author=Author.CUSTOMER).values_list("text", flat=True)
    known = [conversation.contact_email, conversation.address, *PERSONAL_TEXT.findall("\n".join(typed))]
    customer = conversation.customer
    if not customer:
        return Mentions(known)
    return PersonalDetails(customer).mentions(
        *known, *traces.order_numbers(customer), *traces.tracking_numbers(customer)
    )


def without_details(text: str, conversation: Conversation) -> str:
    return identifying(conversation).pattern.sub(MASK, Scrubber(conversation)(text))


def require_impersonal(suggestion: Suggestion, text: str) -> None:
    """Erasure does not reach articles or versions, so nothing of a customer's may get into one."""
    if MASK in text:
        raise Refused(_("Reword the places marked %(mask)s, where a customer's details were.") % {"mask": MASK})
    for conversation in suggestion.sources():
        found = identifying(conversation).pattern.search(text)
        if found:
            raise Refused(_("Take out “%(detail)s”, which belongs to a customer.") % {"detail": found[0]})


@transaction.atomic
def approve_as_article(suggestion: Suggestion, *, title: str, text: str) -> Article:
    require_impersonal(suggestion, f"{title}\n{text}")
    article = make_article(title, title, text)
    dismiss(suggestion)
    if Article.objects.filter(slug=article.slug).exists():
        raise Refused(_("There is already an article with this title. Choose another, or edit that one."))
    save_article(article)
    return article


@transaction.atomic
def approve_as_procedure(suggestion: Suggestion, procedure: Procedure) -> None:
    require_impersonal(suggestion, f"{procedure.name.replace('-', ' ')}\n{procedure.when}\n{procedure.steps}")
    dismiss(suggestion)
    add_procedure(procedure)


def dismiss(suggestion: Suggestion) -> None:
    """Of two owners who decide at once, only the first finds rows to delete."""
    deleted, _kinds = Gap.objects.filter(pk__in=[gap.pk for gap in suggestion.gaps]).delete()
    if not deleted:
        raise Refused(_("That suggestion has already been dealt with."))
