"""A stand-in for Microsoft 365 or Google Workspace: a consent page, a token service, and SMTP and IMAP over TLS.

The habits are the documented ones. Microsoft replaces the refresh token at each use, and sends through STARTTLS. Google
gives a refresh token only when asked for offline access and consent, and words a refused login as a challenge.
"""

import json
import secrets
import select
import socket
import ssl
import subprocess
import tempfile
import threading
from base64 import b64decode, b64encode, urlsafe_b64encode
from contextlib import ExitStack, suppress
from dataclasses import replace
from email import message_from_bytes
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from support_bot.mail_oauth.providers import PROVIDERS
from tests.services import free_port

ACCOUNT, TENANT, CLIENT_ID, CLIENT_SECRET = "help@shop.example", "shop-tenant", "the-app", "the-apps-secret"
CHALLENGE = b'{"status":"401","schemes":"bearer","scope":"https://mail.google.com/"}'
CERTIFY = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mail -keyout key -out cert"


class MailProvider(ExitStack):
    """Clients must trust `certificate`. Past the login, IMAP is the server's at `imap_port`, if one is given."""

    def __init__(self, name, imap_port=None):
        super().__init__()
        self.is_google, self.imap_port = name == "google", imap_port
        self.signs_in, self.secret, self.allows_smtp = ACCOUNT, CLIENT_SECRET, True
        self.codes, self.access, self.refresh = {}, {}, {}
        self.issued, self.sent, self.logins, self.refreshes = [], [], [], 0
        self.outage, self.before_refresh = None, lambda: None

        folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        command = [*CERTIFY.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        self.certificate, self.tls = str(folder / "cert"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(folder / "cert", folder / "key")

        tls = {"ssl_context": self.tls, "auth_require_tls": False}
        if not self.is_google:
            tls = {"tls_context": self.tls, "require_starttls": True}
        smtp = Controller(self, hostname="127.0.0.1", port=free_port(), server_hostname="localhost", **tls)
        smtp.start()
        self.callback(smtp.stop)
        web = f"http://127.0.0.1:{self.serve(ThreadingHTTPServer, Web)}{'' if self.is_google else '/{tenant}'}"
        self.addresses = {
            "consent_url": f"{web}/authorize",
            "token_url": f"{web}/token",
            "revoke_url": f"{web}/revoke" if self.is_google else "",
            "smtp": f"{urlsplit(PROVIDERS[name].smtp).scheme}://127.0.0.1:{smtp.port}",
            "imap": f"imaps://127.0.0.1:{self.serve(ThreadingTCPServer, Imap)}",
        }
        self.provider = replace(PROVIDERS[name], **self.addresses)

    def serve(self, kind, handler):
        server = self.enter_context(kind(("127.0.0.1", 0), handler))
        server.provider, server.daemon_threads = self, True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.callback(server.shutdown)
        return server.server_address[1]

    def consent(self, url):
        """Returns the address that the browser is sent back to."""
        asked = dict(parse_qsl(urlsplit(url).query))
        assert (asked["response_type"], asked["code_challenge_method"]) == ("code", "S256")
        code = self.issue(self.codes, asked)
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def issue(self, kept, value):
        self.issued.append(secrets.token_urlsafe())
        kept[self.issued[-1]] = value
        return self.issued[-1]

    def revoke(self):
        self.access.clear()
        self.refresh.clear()

    def revoke_by(self, form):
        """Google ends all that the token's account has granted to the app."""
        account = self.refresh.get(form["token"])
        if self.outage or not account:
            return self.outage or (400, {"error": "invalid_token"})
        self.access = {token: whose for token, whose in self.access.items() if whose != account}
        self.refresh = {token: whose for token, whose in self.refresh.items() if whose != account}
        return 200, {}

    def tokens_for(self, form):
        if self.outage:
            return self.outage
        if (form["client_id"], form["client_secret"]) != (CLIENT_ID, self.secret):
            return 401, {"error": "invalid_client", "error_description": "The secret is wrong.\r\nTrace ID: 1"}
        if form["grant_type"] == "refresh_token":
            self.refreshes += 1
            self.before_refresh()
            account = (self.refresh.get if self.is_google else self.refresh.pop)(form["refresh_token"], None)
            is_lasting = not self.is_google
        else:
            asked = self.codes.pop(form["code"], {})
            challenge = urlsafe_b64encode(sha256(form["code_verifier"].encode()).digest()).decode().rstrip("=")
            is_same = (asked.get("code_challenge"), asked.get("redirect_uri")) == (challenge, form["redirect_uri"])
            account = is_same and self.signs_in
            is_offline = (asked.get("access_type"), asked.get("prompt")) == ("offline", "consent")
            is_lasting = is_offline if self.is_google else "offline_access" in asked.get("scope", "")
        if not account:
            return 400, {"error": "invalid_grant", "error_description": "Token has been expired or revoked."}
        tokens = {"token_type": "Bearer", "expires_in": 3599, "access_token": self.issue(self.access, account)}
        return 200, tokens | ({"refresh_token": self.issue(self.refresh, account)} if is_lasting else {})

    def accepts(self, encoded, *, may_share=False):
        user, bearer, *end = b64decode(encoded).decode().split("\1")
        user, account = user.removeprefix("user="), self.access.get(bearer.removeprefix("auth=Bearer "))
        self.logins.append(user)
        return end == ["", ""] and bool(account) and (user == account or may_share)

    async def auth_XOAUTH2(self, server, arguments):
        if self.accepts(arguments[1]) and self.allows_smtp:
            return AuthResult(success=True)
        if self.is_google:
            await server.challenge_auth(CHALLENGE)
        return AuthResult(success=False, handled=False, message="535 5.7.3 Authentication unsuccessful")

    async def handle_DATA(self, server, session, envelope):
        if not session.authenticated:
            return "530 5.7.57 Client not authenticated to send mail"
        self.sent.append(message_from_bytes(envelope.content))
        return "250 OK"


class Web(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(302)
        self.send_header("Location", self.server.provider.consent(self.path))
        self.end_headers()

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        provider = self.server.provider
        routes = {f"/{TENANT}/token": provider.tokens_for}
        if provider.is_google:
            routes = {"/token": provider.tokens_for, "/revoke": provider.revoke_by}
        status, body = routes[self.path](form) if self.path in routes else (400, {"error": "invalid_request"})
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


class Imap(StreamRequestHandler):
    def setup(self):
        self.request = self.server.provider.tls.wrap_socket(self.request, server_side=True)
        super().setup()

    def handle(self):
        provider = self.server.provider
        with self.request, suppress(OSError):
            self.wfile.write(b"* OK Ready\r\n")
            for line in self.rfile:
                tag, command = line.strip().split(b" ", 1)
                if command == b"CAPABILITY":
                    self.wfile.write(b"* CAPABILITY IMAP4rev1 AUTH=XOAUTH2 LOGINDISABLED\r\n%s OK Done\r\n" % tag)
                elif command != b"AUTHENTICATE XOAUTH2":
                    self.wfile.write(b"* BYE\r\n%s OK Done\r\n" % tag)
                elif provider.accepts(self.challenge(b""), may_share=not provider.is_google):
                    self.relay(tag)
                    return
                else:
                    if provider.is_google:
                        self.challenge(CHALLENGE)
                    self.wfile.write(b"%s NO AUTHENTICATE failed.\r\n" % tag)

    def challenge(self, words):
        self.wfile.write(b"+ %s\r\n" % b64encode(words))
        return self.rfile.readline()

    def relay(self, tag):
        with socket.create_connection(("127.0.0.1", self.server.provider.imap_port)) as behind:
            behind.recv(4096)
            behind.sendall(b'%s LOGIN "%s" "p/ss"\r\n' % (tag, ACCOUNT.encode()))
            other = {behind: self.request, self.request: behind}
            while self.server.provider.access:  # A session ends with its token.
                for ready in select.select(list(other), [], [], 0.05)[0]:
                    data = ready.recv(2**16)
                    if not data:
                        return
                    other[ready].sendall(data)
