"""What the widget costs a storefront in Chromium: requests and bytes on the wire, and time on the main thread."""

import re
import select
import shutil
import socket
import socketserver
import statistics
import threading

from playwright.sync_api import sync_playwright

from tests.benchmarks.table import row
from tests.benchmarks.timing import TRIES
from tests.browser.conftest import Demo
from tests.recorder import Recorder


class Meter(socketserver.ThreadingTCPServer):
    """Stands before the server, where what the browser's cache answers is not seen."""

    daemon_threads, request_queue_size = True, 64

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), Relay)
        self.port, self.asked, self.answered = port, [], []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.port)) as site:
            ways = {self.request: (site, self.server.asked), site: (self.request, self.server.answered)}
            while data := (sender := select.select(ways, [], [])[0][0]).recv(2**16):
                receiver, record = ways[sender]
                record.append(data)
                receiver.sendall(data)


def visit(context, storefront, meter):
    """The cost of one page view, and then of opening the chat. Both are on one site, and so on one thread."""
    page = context.new_page()
    page.goto(storefront.url + "/bare")
    tools = context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cost(act):
        meter.asked.clear()
        meter.answered.clear()
        before = busy_ms()
        act()
        page.wait_for_timeout(300)
        requests = len(re.findall(rb" HTTP/1\.1\r\n", b"".join(meter.asked)))
        return requests, len(b"".join(meter.answered)) / 1000, busy_ms() - before

    def busy_ms():
        return 1000 * next(
            m["value"] for m in tools.send("Performance.getMetrics")["metrics"] if m["name"] == "TaskDuration"
        )

    def open_chat():
        page.evaluate("SupportChat.open()")
        page.frame_locator("iframe").locator("#welcome").wait_for()

    costs = (
        cost(lambda: page.add_script_tag(url=f"http://127.0.0.1:{meter.server_address[1]}/widget.js")),
        cost(open_chat),
    )
    page.close()
    return costs


def main():
    with Recorder("") as storefront, Demo(SUPPORT_WIDGET_ORIGINS=storefront.url) as demo, sync_playwright() as tool:
        storefront.replies[0] = '<html lang="en"><h1>A shop</h1>'
        browser, meter, tries = tool.chromium.launch(executable_path=shutil.which("chromium")), Meter(demo.port), []
        for _ in range(TRIES):
            with browser.new_context() as context:
                tries.append([*visit(context, storefront, meter), *visit(context, storefront, meter)])
    jobs = ("A first page view", "Opening the chat", "The next page view", "Opening the chat again")
    for job, costs in zip(jobs, zip(*tries, strict=True), strict=True):
        requests, kilobytes, ms = map(statistics.median, zip(*costs, strict=True))
        row("Widget", f"{job}: requests, bytes, main thread", f"{requests}, {kilobytes:.1f} kB, {ms:.0f} ms")


if __name__ == "__main__":
    main()
