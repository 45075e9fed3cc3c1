"""A mail server as its host, port, user and password. The setting is one URL, of which only the password is hidden."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from django import forms
from django.utils.functional import Promise
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders.common.settings.kinds import is_loopback
from support_bot.owner.configuring import BadSettings

HOST = re.compile(r"[a-z0-9_.-]+")


@dataclass(frozen=True)
class Protocol:
    # The first is offered first.
    schemes: Mapping[str, Promise]
    ports: Mapping[str, int]
    example: str
    is_mailbox: bool = False


SENDER = Protocol(
    {
        "smtp+tls": gettext_lazy("STARTTLS (port 587)"),
        "smtp+ssl": gettext_lazy("SSL (port 465)"),
        "smtp": gettext_lazy("Not encrypted (port 25)"),
    },
    {"smtp+tls": 587, "smtp+ssl": 465, "smtp": 25},
    "smtp.gmail.com",
)
MAILBOX = Protocol(
    {"imaps": gettext_lazy("SSL (port 993)"), "imap": gettext_lazy("Not encrypted (port 143)")},
    {"imaps": 993, "imap": 143},
    "imap.gmail.com",
    is_mailbox=True,
)


@dataclass(frozen=True)
class Server:
    scheme: str = ""
    host: str = ""
    port: str = ""
    user: str = ""
    password: str = ""
    folder: str = ""

    @property
    def address(self) -> tuple[str, str, str]:
        return self.scheme, self.host, self.port

    @property
    def url(self) -> str:
        login = f"{quote(self.user, safe='')}:{quote(self.password, safe='')}@" if self.user else ""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{login}{host}{self.port and ':'}{self.port}/{quote(self.folder)}".rstrip("/")


def server_in(url: str, protocol: Protocol) -> Server:
    parts = urlsplit(url)
    scheme = "smtp+tls" if parts.scheme == "smtps" else parts.scheme
    if scheme not in protocol.schemes:
        return Server(next(iter(protocol.schemes)))
    user, password, folder = (unquote(part or "") for part in (parts.username, parts.password, parts.path.strip("/")))
    return Server(scheme, parts.hostname or "localhost", str(parts.port or ""), user, password, folder)


class MailServerInput(forms.Widget):
    template_name = "owner/controls/mail_server.html"
    use_fieldset = True

    def __init__(self, protocol: Protocol, *, has_password: bool) -> None:
        super().__init__()
        self.protocol, self.has_password = protocol, has_password

    def get_context(self, name: str, value: Server, attrs: dict[str, Any] | None) -> dict[str, Any]:
        state = {"protocol": self.protocol, "has_password": self.has_password, "was_typed": bool(value.password)}
        return super().get_context(name, None, attrs) | state | {"server": replace(value, password="")}

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Server:
        typed = {part.name: data.get(f"{name}-{part.name}", "").strip() for part in fields(Server)}
        return Server(**typed | {"host": typed["host"].lower(), "password": data.get(f"{name}-password", "")})


class MailServerField(forms.Field):
    """Its initial text is the URL without the password. The form saves what it gives only if that differs."""

    def __init__(self, protocol: Protocol, text: str) -> None:
        self.protocol, self.stored = protocol, server_in(text, protocol)
        # The usual port is left out, so that it follows when the encryption is changed.
        port = "" if self.stored.port == str(protocol.ports[self.stored.scheme]) else self.stored.port
        shown = replace(self.stored, password="", port=port).url if self.stored.host else ""
        super().__init__(widget=MailServerInput(protocol, has_password=bool(self.stored.password)), initial=shown)

    def prepare_value(self, value: str | Server) -> Server:
        return server_in(value, self.protocol) if isinstance(value, str) else value

    def clean(self, typed: Server) -> str:
        if not typed.host:
            if typed.password:
                raise forms.ValidationError(_("Give the server's name, such as %(example)s.") % vars(self.protocol))
            return ""
        if typed.scheme not in self.protocol.schemes:
            raise forms.ValidationError(_("Choose how the connection is encrypted."))
        if typed.host != self.stored.host and not HOST.fullmatch(typed.host):
            raise forms.ValidationError(_("Give the server's name, such as %(example)s.") % vars(self.protocol))
        if typed.port and not (re.fullmatch("[0-9]{1,5}", typed.port) and 0 < int(typed.port) < 2**16):
            raise forms.ValidationError(_("The port must be a number from 1 to 65535."))
        if not typed.user and (typed.password or self.protocol.is_mailbox):
            raise forms.ValidationError(_("Give the user name, which is often the e-mail address."))
        if typed.scheme == "imap" and not is_loopback(typed.url):
            raise forms.ValidationError(_("Choose SSL, or the password would cross the network unprotected."))
        if not re.fullmatch("[ -~]*", typed.user + typed.password):
            raise forms.ValidationError(_("A mail login can hold only English letters, digits and signs."))
        return typed.url

    def completed(self, name: str, url: str) -> str:
        """With the usual port if none was typed, and the stored password if it would go where it went before."""
        if not url:
            return ""
        typed = self.with_port(server_in(url, self.protocol))
        if typed.user and not typed.password:
            if not self.stored.password:
                raise BadSettings({name: _("Give the password.")})
            if typed.address != self.with_port(self.stored).address:
                raise BadSettings({name: _("Type the password again, as the server has changed.")})
            typed = replace(typed, password=self.stored.password)
        return typed.url

    def with_port(self, server: Server) -> Server:
        return replace(server, port=server.port or str(self.protocol.ports[server.scheme]))
