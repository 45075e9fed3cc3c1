"""Whose mail it is, and who may answer. When it is not clear that a person wrote, or who, that is staff."""

import re
from dataclasses import dataclass, field, replace

from django.conf import settings
from django.utils.translation import gettext as _

from orders.accounts import customers_at
from orders.common.text import fold
from support_bot.channels.email.body import words_of
from support_bot.channels.email.known_senders import UNEXPLAINED, Kind, kind_of, kinds_of
from support_bot.channels.email.mime import people_in, valid_address
from support_bot.channels.email.parsing import Mail
from support_bot.channels.email.robots import (
    NO_REPLY,
    OF_A_MAILING,
    OF_A_PROGRAM,
    WEB_SERVER,
    is_a_programs,
    is_an_echo,
    mark_in,
    takes_replies,
    why_maybe_a_robot,
)
from support_bot.channels.email.senders import (
    author_of,
    came_by_a_list,
    came_by_our_list,
    copied_in,
    is_a_providers,
    list_address,
    organisation,
    own_addresses,
)

# Not the name of a picture, which follows "cid:" or a slash.
ADDRESS = re.compile(r"(?<![\w.+/'-])(?<!cid:)\w[\w.+'-]{0,63}@(?:[\w-]{1,63}\.){1,8}[a-z][\w-]{1,62}", re.I | re.A)
FORM_FIELD = re.compile(rf"^[^\n:：]{{1,40}}[:：]\s{{0,10}}({ADDRESS.pattern})", re.I | re.A | re.M)
MAX_NAMED = 20


@dataclass(frozen=True, kw_only=True)
class Origin:
    writer: str  # It is filed under this address, and answers go there.
    via: str = ""  # The form, colleague or list that sent it, of which staff can say what it is.
    named: list[str] = field(default_factory=list)  # The people whom it may be about, if there are several.
    doubt: str = ""  # Why only staff may answer it.
    robot: str = ""  # Why nobody need answer it.


def origin_of(mail: Mail) -> Origin:
    author = author_of(mail.message).address
    kind = kind_of(author) or (Kind.MIXED if is_sent_for_the_shop(mail) else "")
    if mail.robot and is_an_echo(mail.message):
        return Origin(writer=mail.sender, robot=mail.robot)
    if kind in ("", Kind.CUSTOMER):
        return of_an_outsider(mail, author, is_vouched_for=bool(kind))

    named = people_named_in(mail)
    origin = Origin(writer=named[0], via=author) if len(named) == 1 else Origin(writer=author, via=author, named=named)
    if kind == Kind.FORM and len(named) == 1:
        return origin
    if kind == Kind.COLLEAGUE:
        doubt = _("The assistant has not answered, as a colleague sent this.")
        return replace(origin, doubt=doubt, robot=mail.robot)
    if kind == UNEXPLAINED:
        return replace(
            origin, doubt=_("The assistant has not answered, as this comes from one of the shop's addresses.")
        )
    robot = sends_notices(author) if kind == Kind.NOTICES else ""
    return replace(origin, doubt=not_clear_who(), robot=robot)


def is_sent_for_the_shop(mail: Mail) -> bool:
    """From another domain: a notice in the shop's name, or a form that has no Reply-To."""
    name, author = author_of(mail.message)
    if mark_in(mail.message, OF_A_MAILING):
        return False
    if author != mail.sender:
        return fold(name) == fold(settings.SUPPORT_SHOP_NAME)
    if WEB_SERVER.match(author):
        return True
    filled_in = FORM_FIELD.findall(mail.whole_text)[:MAX_NAMED] if NO_REPLY.match(author) else []
    return any(organisation(each) != organisation(author) for each in outsiders(list(map(valid_address, filled_in))))


def may_be_a_persons(mail: Mail) -> bool:
    """A relay can put a list's marks on anyone's mail. A program's marks count, unless the address is a person's."""
    author = author_of(mail.message).address
    if is_an_echo(mail.message) or not takes_replies(author):
        return False
    if not mark_in(mail.message, OF_A_PROGRAM):
        return True
    return is_a_providers(author.rpartition("@")[2]) or bool(customers_at(author))


def of_an_outsider(mail: Mail, author: str, *, is_vouched_for: bool) -> Origin:
    message = mail.message
    origin = Origin(writer=mail.sender, via="" if author == mail.sender else author, robot=mail.robot)
    if came_by_a_list(message) and not came_by_our_list(message):
        origin = replace(origin, via=list_address(message))
        kind = kind_of(origin.via)
        if kind == Kind.NOTICES:
            return replace(origin, doubt=not_clear_who(), robot=sends_notices(origin.via))
        if kind not in (Kind.CUSTOMER, Kind.FORM):
            return replace(origin, doubt=_("The assistant has not answered, as this came through a mailing list."))
    elif author and not is_vouched_for and replies_go_to_the_shop(mail):
        return replace(origin, writer=author, via=author, doubt=not_clear_who())
    elif origin.via and not (is_vouched_for or customers_at(author)):
        # A contact form names its writer in Reply-To, and an order notice names its buyer in just the same way.
        return replace(origin, doubt=not_clear_who())
    return origin if mail.robot else replace(origin, doubt=why_maybe_a_robot(message))


def replies_go_to_the_shop(mail: Mail) -> bool:
    """So a service has sent it in the shop's name, unless the shop's list has put that there."""
    asked = {person.address for person in people_in(mail.message, "Reply-To")[:MAX_NAMED]}
    if came_by_our_list(mail.message):
        asked -= {list_address(mail.message), *own_addresses()}
    return len(outsiders(list(asked))) < len(asked)


def people_named_in(mail: Mail) -> list[str]:
    """A form or a notice names its person in Reply-To. Failing that, it may be any recipient, or anyone in the text."""
    in_reply_to = outsiders([mail.sender])
    if in_reply_to and not is_a_programs(mail.sender):
        return in_reply_to
    written = dict.fromkeys(ADDRESS.findall(words_of(mail.message)))
    in_the_text = [valid_address(address) for address in list(written)[: 5 * MAX_NAMED]]
    return outsiders(copied_in(mail.message, besides=mail.sender) + in_the_text)[:MAX_NAMED]


def outsiders(addresses: list[str]) -> list[str]:
    addresses = list(filter(takes_replies, dict.fromkeys(addresses)))
    kinds = kinds_of(addresses)
    return [address for address in addresses if kinds.get(address, Kind.CUSTOMER) == Kind.CUSTOMER]


def not_clear_who() -> str:
    return _("The assistant has not answered, as it is not clear who wrote this.")


def sends_notices(address: str) -> str:
    return _("Staff have said that %(address)s sends automatic notices.") % {"address": address}
