"""The pages that a signed link opens. Mail scanners open links too, so only a form's POST changes anything."""

from collections.abc import Callable
from functools import wraps
from uuid import UUID

from django.core.exceptions import ObjectDoesNotExist
from django.core.signing import BadSignature, SignatureExpired
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from orders.common.errors import NotFound
from support_bot.cards.parts import card_of_proposal
from support_bot.channels.links import PROPOSAL_LINK, SignedLink
from support_bot.channels.owners import link_is_with_the_customer
from support_bot.chat.proposals import decide_proposal
from support_bot.chat.withdrawing import WROTE_AGAIN, with_ended_links
from support_bot.models import Proposal

Page = Callable[[HttpRequest, UUID], HttpResponse]
# A full referrer would log the token with each style sheet. With none, a browser's "Origin: null" fails the CSRF check.
PRIVATE = {"Referrer-Policy": "strict-origin", "X-Robots-Tag": "noindex, nofollow"}
REFRESH_SECONDS = 3


def opened_by(link: SignedLink) -> Callable[[Page], Callable[..., HttpResponse]]:
    def decorate(page: Page) -> Callable[..., HttpResponse]:
        @never_cache
        @require_http_methods(["GET", "HEAD", "POST"])
        @wraps(page)
        def view(request: HttpRequest, token: str) -> HttpResponse:
            try:
                response = page(request, link.read(token))
            except SignatureExpired:
                advice = _("Reply to our message and ask again, and we will send you a new one.")
                response = say(request, _("This link has expired"), advice, status=410)
            except (BadSignature, ObjectDoesNotExist, NotFound):
                advice = _("Check that you opened the whole link, or reply to our message and ask again.")
                response = say(request, _("This link does not work"), advice, status=404)
            for name, value in PRIVATE.items():
                response[name] = value
            return response

        return view

    return decorate


def say(request: HttpRequest, title: str, text: str, *, status: int = 200) -> HttpResponse:
    return render(request, "links/message.html", {"title": title, "text": text}, status=status)


@opened_by(PROPOSAL_LINK)
def proposal_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    proposal = Proposal.objects.select_related("conversation").get(pk=pk)
    translation.activate(proposal.conversation.language)
    if not link_is_with_the_customer(proposal):
        raise NotFound(_("There is no such proposal."))
    if with_ended_links().filter(pk=pk).exists():
        return say(request, _("This link has ended"), _(WROTE_AGAIN), status=410)
    decision = request.POST.get("decision")
    if decision in ("confirm", "decline"):
        decide_proposal(proposal, confirm=decision == "confirm")
        return redirect(request.path)
    if proposal.status == Proposal.Status.PENDING and proposal.expires_at <= timezone.now():
        proposal.status = Proposal.Status.EXPIRED  # Only for show: the sweeper stores it.
    context = {"card": card_of_proposal(proposal), "outcome": proposal.outcome}
    response = render(request, "links/proposal.html", context, status=400 if request.method == "POST" else 200)
    if proposal.status == Proposal.Status.APPLYING:
        response["Refresh"] = REFRESH_SECONDS
    return response
