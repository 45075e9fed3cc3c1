"""A stored setting reaches the web processes and the worker that are already running."""

from tests.samples import small_shop
from tests.services import wait_for
from tests.stack import RemoteChat, Stack
from tests.standin import StandIn, Step


def test_the_name_the_colour_and_the_model_change_with_no_restart():
    first, second = StandIn(), StandIn()
    first.otherwise, second.otherwise = Step("From the first."), Step("From the second.")
    with Stack() as stack:
        for server in (first, second):
            stack.callback(server.shutdown)
        stack.load(small_shop())
        stack.start_web()
        stack.start_worker()

        def answer():
            chat = RemoteChat(stack, "lin")
            chat.send("Hello")
            return chat.settle()

        def every_web_process_shows(text, path):
            return all(text in stack.call("GET", path)[1] for _try in range(20))

        assert answer()
        assert not first.requests

        stack.manage("configure", f"ANTHROPIC_BASE_URL={first.url}", "ANTHROPIC_API_KEY=one")
        wait_for(lambda: answer() == ["From the first."])

        model = (f"ANTHROPIC_BASE_URL={second.url}", "ANTHROPIC_API_KEY=two")
        stack.manage("configure", *model, "SUPPORT_SHOP_NAME=Heron Pottery", "SUPPORT_SHOP_COLOR=#112233")
        wait_for(lambda: answer() == ["From the second."])
        assert "Heron Pottery" in str(second.requests[-1]["system"])
        wait_for(lambda: every_web_process_shows(b"Heron Pottery", "/"))
        wait_for(lambda: every_web_process_shows(b"#112233", "/theme.css"))
