import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


class Recorder(ThreadingHTTPServer):
    """Plays another system on loopback: records each request, and gives the next reply, or the last one again."""

    def __init__(self, *replies):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.replies, self.requests = f"http://127.0.0.1:{self.server_port}", deque(replies), []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(SimpleNamespace(path=self.path, headers=dict(self.headers), body=body.decode()))
        reply = self.server.replies.popleft() if len(self.server.replies) > 1 else self.server.replies[0]
        status, reply = reply if isinstance(reply, tuple) else (200, reply)
        self.send_response(reply if isinstance(reply, int) else status)
        self.send_header("Content-Type", "text/html" if isinstance(reply, str) else "application/json")
        self.end_headers()
        self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

    do_POST = do_GET
