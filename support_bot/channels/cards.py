"""Cards for a reader who has no chat page. A button or a form becomes a signed link, or words, or is left out."""

from dataclasses import dataclass, field, replace

from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from orders.models import Order
from support_bot.cards.bill import Item
from support_bot.cards.parts import Card, Link, card_of_proposal
from support_bot.channels.base import CHANNELS
from support_bot.channels.links import ACCOUNT_LINK, PROPOSAL_LINK, SIGN_IN_LINK
from support_bot.channels.owners import accounts_to_choose_from
from support_bot.channels.prose import absolute, joined, labelled, row_in_words
from support_bot.channels.receipt_page import FROM_A_MESSAGE, receipt_path
from support_bot.lib.colours import colours
from support_bot.models import ChannelMessage, Proposal, Turn


@dataclass(frozen=True)
class Row:
    label: str
    value: str
    is_total: bool = False
    note: str = ""  # How the value comes about. A message, which must be short, leaves it out.


@dataclass(frozen=True)
class WrittenCard:
    """What a mail, a messenger and the desk all draw."""

    title: str
    status: str = ""
    items: list[Row] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    events: list[Row] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    button: Link | None = None

    @property
    def table(self) -> list[Row]:
        return [*self.items, *self.rows, *self.events]

    def as_text(self) -> str:
        rows = [labelled(row.label, row.value) for row in self.table]
        links = [labelled(link["label"], link["url"]) for link in [*self.links, self.button] if link]
        return "\n".join([joined(self.title, self.status), *rows, *self.lines, *links])

    def as_html(self) -> str:
        return render_to_string("links/mail_card.html", {"card": self, **colours()})


def write_card(turn: Turn, message: ChannelMessage, *, words: str) -> WrittenCard | None:
    """`words` are those of the whole message."""
    card: Card = turn.card
    match card["kind"]:
        case "contact":
            return None  # They can be reached where they wrote.
        case "proposal" if turn.action:
            return write_proposal(turn.action, card)
        case "sign_in":
            return write_sign_in(message, card)
        case "printable":
            return write_receipt(turn, card)
        case "receipt" if card.get("hint", "") in words:
            return from_parts(card | {"hint": ""})
        case "sources":
            uncited = [link for link in card["links"] if absolute(link["url"]) not in words.split()]
            return from_parts(card | {"links": uncited}) if uncited else None
    return from_parts(card)


def write_proposal(proposal: Proposal, card: Card) -> WrittenCard | None:
    if card["status"]["code"] in Proposal.ENDED_UNANSWERED:
        return None  # Its turn's words say so, and old terms would be mistaken for new ones.
    # As it stands now, since a message can wait for days.
    written = from_parts(card_of_proposal(proposal))
    if proposal.status != Proposal.Status.PENDING:
        return written
    button = Link(label=_("Review and confirm"), url=PROPOSAL_LINK.to(proposal.pk))
    terms = _("The link is good for one day, or until you write to us again.")
    return replace(written, lines=[*written.lines, terms], button=button)


def write_receipt(turn: Turn, card: Card) -> WrittenCard | None:
    order = Order.objects.filter(customer=turn.conversation.customer_id, number=card["order_number"]).first()
    if not order:  # It passed to another buyer while the message waited.
        return None
    button = Link(label=card["receipt"], url=absolute(receipt_path(order, lasts=FROM_A_MESSAGE)))
    written = from_parts(card)
    return replace(written, lines=[*written.lines, _("The link is good for one day.")], button=button)


def write_sign_in(message: ChannelMessage, card: Card) -> WrittenCard | None:
    conversation, channel = message.conversation, CHANNELS[message.channel]
    if not (conversation and conversation.visitor_id):
        return None  # They were recognised while the message waited.
    if accounts_to_choose_from(conversation, channel):
        return WrittenCard(
            _("Which orders do you need help with?"),
            lines=[_("This address has an account with us, and was also used to order as a guest.")],
            button={"label": _("Choose which orders"), "url": ACCOUNT_LINK.to(conversation.pk)},
        )
    # Once signed in, a forged address would be sent the account's facts.
    if channel.can_be_forged:
        advice = _("To keep your orders private, please send us a new message from the address that you ordered with.")
        return WrittenCard(_("About your orders"), lines=[advice])
    if not card.get("by_code"):
        return WrittenCard(_("About your orders"), lines=[_("We can't sign you in here. Please ask for a person.")])
    terms = _("The link is good for %(minutes)d minutes.") % {"minutes": SIGN_IN_LINK.lasts.total_seconds() // 60}
    button = Link(label=_("Sign in"), url=SIGN_IN_LINK.to(conversation.pk))
    return WrittenCard(card["title"], lines=[terms], button=button)


def from_parts(card: Card) -> WrittenCard:
    """Whichever parts it has, as on the page, so a plug-in's card needs nothing of its own."""
    facts = card.get("facts", [])
    rows = [Row(fact["label"], fact["value"], is_total=fact.get("is_total", False)) for fact in facts]
    for order in card.get("orders", []):
        rows.append(Row(order["number"], joined(order["status"]["label"], order["total"], order["summary"])))
    events = [
        Row(event["time"], joined(event["description"], event["place"], event.get("parcel")))
        for event in card.get("timeline", [])
    ]
    lines = [
        card.get("description"),
        *(f"- {row_in_words(card.get('columns', []), row)}" for row in card.get("rows", [])),
        *(f"{number}. {choice['label']}" for number, choice in enumerate(card.get("choices", []), 1)),
        _("You have older orders too. Ask about one by its number.") if "more" in card else "",
        card.get("hint"),
    ]
    links = [fact["link"] for fact in facts if "link" in fact] + card.get("links", [])
    links = [Link(label=link["label"], url=absolute(link["url"])) for link in links]
    return WrittenCard(
        title=card["title"],
        status=card["status"]["label"] if "status" in card else "",
        items=[item_row(item) for item in card.get("items", [])],
        rows=rows,
        events=events,
        lines=[line for line in lines if line],
        links=[link for link in links if link["url"]],
    )


def item_row(item: Item) -> Row:
    name = f"{item['name']} ({item['options']})" if item["options"] else item["name"]
    quantity = item["quantity"]
    unit_price = item.get("unit_price")
    return Row(
        f"{name} × {quantity}",
        joined(item["price"], item.get("paid"), item.get("shipped")),
        note=f"{quantity} × {unit_price}" if unit_price and quantity > 1 else "",
    )
