"""A customer's end of each channel: writing, reading what has come, and confirming a proposal."""

import json
import re
import time
import uuid
from collections import defaultdict
from email import message_from_bytes, policy
from email.message import EmailMessage

from bs4 import BeautifulSoup

from tests import wechat
from tests.soak.marks import mark
from tests.soak.web import Browser
from tests.stack import token_for

SUPPORT_ADDRESS, MAIL_KEY = "help@shop.example", "a-key-for-posting-mail-0123456789abcdef"


class Mailboxes:
    """The handler of an SMTP server."""

    def __init__(self):
        self.mails = defaultdict(list)  # The Message-ID, the text, and all that there is to read, by recipient.

    async def handle_DATA(self, server, session, envelope):
        mail = message_from_bytes(envelope.content, policy=policy.default)
        parts = [part.get_content() for part in mail.walk() if not part.is_multipart()]
        for recipient in envelope.rcpt_tos:
            self.mails[recipient].append((mail["Message-ID"], parts[0], "\n".join([*mail.values(), *parts])))
        return "250 OK"


class Phones(wechat.WeChat):
    def __init__(self):
        super().__init__()
        self.screens = defaultdict(list)

    def send(self, message):
        errcode = super().send(message)
        if not errcode:
            self.screens[message["touser"]].append(message["text"]["content"])
        return errcode


class Channel:
    """`write` returns a request's arguments. The same ones again are the same message, delivered twice."""

    messages_each = 16

    def __init__(self, world, customer):
        self.world, self.customer, self.browser = world, customer, Browser(world.stack)
        self.email, self.openid = f"{mark('buyer', customer)}@example.com", f"openid-{customer}"

    def post(self, written):
        self.browser.request("POST", **written)

    def look(self):
        time.sleep(0.2)

    def everything_seen(self):
        """On any channel, as a customer who leaves the chat is sent mail."""
        mails = [whole for _id, _text, whole in self.world.mailboxes.mails[self.email]]
        return "\n".join([*mails, *self.world.phones.screens[self.openid]])

    def confirm(self):
        """Returns the terms that were shown, or None if there is no proposal."""
        links = re.findall(r"http://\S+/confirm/\S+/", "\n".join(self.texts()))
        if not links:
            return None
        page = BeautifulSoup(self.browser.request("GET", links[-1]).text, "html.parser")
        for _click in range(2):
            self.browser.submit(links[-1], decision="confirm")
        return {row.dt.text: row.dd.text for row in page.select(".facts div")}


class Chat(Channel):
    name = "chat"

    def __init__(self, world, customer):
        super().__init__(world, customer)
        self.browser.client.headers["Authorization"] = f"Bearer {token_for(str(customer))}"
        started = self.browser.request("POST", "/api/v1/conversations").json()
        self.path, self.turns, self.cursor, self.drafts = f"/api/v1/conversations/{started['id']}", [], 0, set()

    def write(self, text):
        return {"url": f"{self.path}/messages", "json": {"text": text, "client_id": str(uuid.uuid4())}}

    def poll(self):
        state = self.browser.request("GET", f"{self.path}/turns?after={self.cursor}").json()
        self.cursor = state["cursor"]
        self.turns += state["turns"]
        self.drafts.add(state["draft"])
        return state

    def look(self):
        state = self.poll()
        time.sleep(0 if state["turns"] else state["poll_after_ms"] / 1000)

    def texts(self):
        return [turn["text"] for turn in self.turns if turn["author"] != "customer"]

    def everything_seen(self):
        return "\n".join([super().everything_seen(), json.dumps(self.turns), *self.drafts])

    def confirm(self):
        offers = [turn for turn in self.turns if "action" in turn]
        if not offers:
            return None
        for _click in range(2):
            self.browser.request("POST", f"/api/v1/actions/{offers[-1]['action']['id']}/confirm")
        return {fact["label"]: fact["value"] for fact in offers[-1]["card"]["facts"]}


class Mail(Channel):
    name = "mail"
    messages_each = 8  # The assistant answers ten mails of one sender's in an hour.

    def write(self, text):
        mail = EmailMessage()
        # All customers use one subject, which must not join their threads.
        mail["From"], mail["To"], mail["Subject"] = self.email, SUPPORT_ADDRESS, "My order"
        mail["Message-ID"] = f"<{uuid.uuid4()}@example.com>"
        if self.world.mailboxes.mails[self.email]:
            mail["In-Reply-To"] = self.world.mailboxes.mails[self.email][-1][0]
        mail.set_content(text)
        headers = {"Authorization": f"Bearer {MAIL_KEY}", "Content-Type": "message/rfc822"}
        return {"url": "/api/v1/channels/email", "content": mail.as_bytes(), "headers": headers}

    def texts(self):
        """One for each Message-ID."""
        return list({message_id: text for message_id, text, _whole in self.world.mailboxes.mails[self.email]}.values())


class WeChat(Channel):
    name = "WeChat"

    def write(self, text):
        return as_pushed(self.world.phones.message(self.openid, Content=text))

    def open_the_menu(self):
        """That lets the account send again."""
        self.post(as_pushed(self.world.phones.event(self.openid, "CLICK")))

    def texts(self):
        return list(self.world.phones.screens[self.openid])


def as_pushed(fields):
    url, body = wechat.push(wechat.encrypted(wechat.as_xml(fields)))
    return {"url": url, "content": body}


CHANNELS = [Chat, Mail, WeChat]
