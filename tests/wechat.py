"""WeChat on loopback, with the habits that its documentation describes. It has not been compared with the real one."""

import base64
import email
import hashlib
import itertools
import json
import os
import threading
import time
from collections import defaultdict, deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

ROUTE = "/api/v1/channels/wechat"
APP_ID, SECRET, TOKEN, KEY = "wx0123456789abcdef", "the-app-secret", "thetoken", bytes(range(100, 132))


def signed(*parts):
    return hashlib.sha1("".join(sorted((TOKEN, *parts))).encode()).hexdigest()


def encrypted(message, app_id=APP_ID):
    plain = os.urandom(16) + len(message.encode()).to_bytes(4) + message.encode() + app_id.encode()
    padding = 32 - len(plain) % 32
    encryptor = Cipher(algorithms.AES(KEY), modes.CBC(KEY[:16])).encryptor()
    return base64.b64encode(encryptor.update(plain + bytes([padding]) * padding)).decode()


def as_xml(fields):
    return "<xml>" + "".join(f"<{name}><![CDATA[{value}]]></{name}>" for name, value in fields.items()) + "</xml>"


def push(ciphertext, *, written=as_xml, age=0, **changes):
    """The address and the body of a post in safe mode."""
    now = str(int(time.time()) - age)
    query = {"timestamp": now, "nonce": "7", "signature": signed(now, "7"), "encrypt_type": "aes"}
    query |= {"msg_signature": signed(now, "7", ciphertext)} | changes
    return f"{ROUTE}?{urlencode(query)}", written({"ToUserName": "gh_shop", "Encrypt": ciphertext})


class WeChat(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.settings = {
            "WECHAT_URL": f"http://127.0.0.1:{self.server_port}",
            "WECHAT_APP_ID": APP_ID,
            "WECHAT_APP_SECRET": SECRET,
            "WECHAT_TOKEN": TOKEN,
            "WECHAT_AES_KEY": base64.b64encode(KEY).decode().rstrip("="),
        }
        self.token, self.ids = "first-token", itertools.count(2**62)
        self.calls, self.sent, self.media, self.allowances = [], [], {}, {}
        # For each call, the errcodes that it gives next. 0 lets one through, and None hangs up.
        self.faults = defaultdict(deque)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)

    def message(self, user, kind="text", **fields):
        self.allowances[user] = 5
        return self.fields(user, kind, MsgId=next(self.ids)) | fields

    def event(self, user, name):
        self.allowances[user] = 3
        return self.fields(user, "event", Event=name)

    def fields(self, user, kind, **more):
        return {"ToUserName": "gh_shop", "FromUserName": user, "CreateTime": int(time.time()), "MsgType": kind} | more

    def texts(self, user):
        return [each["text"]["content"] for each in self.sent if each["touser"] == user and each["msgtype"] == "text"]

    def answer(self, call, query, body, content_type):
        """An errcode, JSON, a file's bytes, or None."""
        self.calls.append(call)
        if self.faults[call] and (fault := self.faults[call].popleft()) != 0:
            return fault
        if call == "stable_token":
            wanted = {"grant_type": "client_credential", "appid": APP_ID, "secret": SECRET}
            return {"access_token": self.token, "expires_in": 7200} if json.loads(body) == wanted else 40125
        if query.get("access_token") != self.token:
            return 40001
        if call == "media/get":
            return self.media.get(query["media_id"], 40007)
        if call == "media/upload":
            return self.upload(email.message_from_bytes(f"Content-Type: {content_type}\n\n".encode() + body))
        # WeChat does not decode \u escapes, but shows them.
        return self.send(json.loads(body.replace(b"\\u", b"\\\\u"))) if call == "message/custom/send" else 40066

    def upload(self, form):
        [part] = form.get_payload()
        if part.get_param("name", header="Content-Disposition") != "media":
            return 41005
        if not part.get_filename().endswith((".jpg", ".png")):
            return 40005
        self.media[media_id := f"media-{next(self.ids)}"] = part.get_payload(decode=True)
        return {"type": "image", "media_id": media_id}

    def send(self, message):
        user = message["touser"]
        if message["msgtype"] == "text" and not 0 < len(message["text"]["content"].encode()) < 2048:
            return 45002
        if message["msgtype"] == "image" and message["image"]["media_id"] not in self.media:
            return 40007
        if not self.allowances.get(user):
            return 45047 if user in self.allowances else 45015
        self.allowances[user] -= 1
        self.sent.append(message)
        return 0


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = url.path.removeprefix("/cgi-bin/")
        answer = self.server.answer(call, dict(parse_qsl(url.query)), body, self.headers["Content-Type"])
        if answer is None:
            return
        if isinstance(answer, int):
            answer = {"errcode": answer, "errmsg": f"about {self.path}" if answer else "ok"}
        self.send_response(200)  # For errors too.
        self.send_header("Content-Type", "image/jpeg" if isinstance(answer, bytes) else "text/plain")
        self.end_headers()
        self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

    do_POST = do_GET
