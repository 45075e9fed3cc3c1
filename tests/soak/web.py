"""Requests to `serve`, which are made again while a part of the stack is down."""

import time

import httpx2

PATIENCE_SECONDS = 180
# Shared, as making one takes longer than a request.
TRANSPORT = httpx2.HTTPTransport(limits=httpx2.Limits(max_connections=None))


class Browser:
    def __init__(self, stack):
        self.client = httpx2.Client(base_url=stack.url, transport=TRANSPORT, timeout=60, follow_redirects=True)

    def request(self, method, url, **content):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                response = self.client.request(method, url, **content)
                if not response.is_server_error or time.monotonic() > deadline:
                    return response.raise_for_status()
            except httpx2.TransportError:
                if time.monotonic() > deadline:
                    raise
            time.sleep(1)

    def submit(self, url, **fields):
        return self.request("POST", url, data=fields | {"csrfmiddlewaretoken": self.client.cookies["csrftoken"]})
