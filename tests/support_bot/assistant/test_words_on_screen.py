"""Which words count as being on the customer's screen, and so must stay."""

import pytest

from support_bot.chat import streaming
from support_bot.chat.runs import Lease
from support_bot.chat.streaming import StreamWriter
from support_bot.models import Run


@pytest.fixture
def writer(chat):
    chat.send("Where is my order?")
    return StreamWriter(Lease.claim(Run.objects.get().pk))


def write(writer):
    with writer.streaming(unless_written_after=1) as on_text:
        on_text("Which order?")


@pytest.mark.parametrize(("channel", "is_on_screen"), [("web", True), ("email", False)])
def test_only_the_chat_page_shows_a_reply_before_it_is_whole(writer, channel, is_on_screen):
    writer.lease.run.conversation.channel = channel
    write(writer)
    assert writer.is_on_screen is is_on_screen


def test_words_that_the_cache_did_not_take_are_on_no_screen(writer, monkeypatch):
    monkeypatch.setattr(streaming, "save_streamed", lambda *args: False)
    write(writer)
    assert not writer.is_on_screen


def test_a_remark_that_was_held_back_does_not_show_while_its_tool_runs(writer, chat):
    chat.send("A2024")
    write(writer)
    writer.show_activity("Looking")
    state = chat.poll()
    assert (state["draft"], state["activity"]) == ("", "Looking")
