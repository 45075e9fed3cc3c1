from dataclasses import replace
from threading import Barrier

import pytest
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError

from orders.models import Customer, Delivery
from support_bot.channels import receiving
from support_bot.channels.base import Incoming
from support_bot.channels.receiving import receive, set_aside
from support_bot.chat import attachments
from support_bot.chat.conversations import MAX_MESSAGE_LENGTH
from support_bot.models import ChannelMessage, Conversation, Mode, RateWindow, Run, Turn
from tests.helpers import in_parallel

HELLO = Incoming(id="1", sender="lin@example.com", text="Hello there")


def pdf(name="bill.pdf"):
    return SimpleUploadedFile(name, b"%PDF-1.7 ...")


class TestOnce:
    def test_repeats_at_the_same_moment_make_one_turn_and_keep_one_original(self, pager, settings, tmp_path):
        settings.MEDIA_ROOT = tmp_path
        in_parallel(*[lambda: receive(pager, replace(HELLO, original=b"raw"))] * 4)
        assert [model.objects.count() for model in (Conversation, Turn, Run, ChannelMessage)] == [1, 1, 1, 1]
        assert [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()] == [b"raw"]

    def test_different_messages_at_the_same_moment_share_a_conversation_and_an_answer(self, pager, monkeypatch):
        all_have_started, store_files = Barrier(4), receiving.store_files

        def store_together(conversation, uploads):
            all_have_started.wait(10)
            return store_files(conversation, uploads)

        monkeypatch.setattr(receiving, "store_files", store_together)
        in_parallel(*[lambda id=id: receive(pager, replace(HELLO, id=id, files=[pdf()])) for id in "abcd"])
        assert [model.objects.count() for model in (Conversation, Turn, Run)] == [1, 4, 1]
        assert Conversation.objects.get().attachments.exclude(turn=None).count() == 4

    def test_an_account_that_is_switched_off_writes_as_a_visitor(self, pager):
        Customer.objects.filter(pk="lin").update(user=User.objects.create_user("gone", is_active=False))
        receive(pager, HELLO)
        assert Conversation.objects.get().visitor

    def test_a_repeat_that_is_noticed_late_is_undone(self, pager, monkeypatch):
        receive(pager, HELLO)
        answers = iter([False, True])
        monkeypatch.setattr(receiving, "is_stored", lambda *arguments: next(answers))
        receive(pager, HELLO)
        assert Turn.objects.count() == Conversation.objects.get().last_seq == 1

    def test_after_a_crash_nothing_is_half_stored_and_the_next_try_succeeds(self, pager, monkeypatch):
        def crash(*arguments, **fields):
            raise OperationalError

        with monkeypatch.context() as patch:
            patch.setattr(receiving, "ensure_run", crash)
            with pytest.raises(OperationalError):
                receive(pager, HELLO)
        assert not Turn.objects.exists()
        receive(pager, HELLO)
        assert [model.objects.count() for model in (Conversation, Turn, Run)] == [1, 1, 1]

    def test_odd_ids_stay_apart_and_odd_characters_are_stored(self, pager):
        for odd in ["a\0", "a\ud800", "x" * 300, "x" * 301] * 2:
            receive(pager, replace(HELLO, id=odd, text=odd, subject=odd, details={"one": odd, "many": [odd]}))
        assert Turn.objects.count() == 4

    @pytest.mark.parametrize("sender", ["", "a\0@example.com", "a" * 255])
    def test_an_address_that_cannot_be_kept_whole_is_set_aside_once(self, pager, sender):
        receive(pager, replace(HELLO, sender=sender))
        set_aside(pager, replace(HELLO, sender=sender), "Again")
        assert "no address" in ChannelMessage.objects.get(status="set_aside", conversation=None).reason


class TestContents:
    def test_a_long_text_is_cut_with_a_mark_and_kept_whole(self, pager):
        receive(pager, replace(HELLO, text="word " * 2000 + "END"))
        text = Turn.objects.get().text
        assert len(text) == MAX_MESSAGE_LENGTH
        assert text.endswith("the whole message.]")
        with default_storage.open(ChannelMessage.objects.get().original.name) as original:
            assert original.read().endswith(b"END")

    def test_the_subject_counts_at_first_and_when_there_is_no_text(self, pager):
        for n, (subject, text) in enumerate([("A2024", "Late?"), ("Re: A2024", "Well?"), ("Hurry", ""), ("", "")]):
            receive(pager, replace(HELLO, id=str(n), subject=subject, text=text))
        assert [turn.text for turn in Turn.objects.all()] == ["A2024\n\nLate?", "Well?", "Hurry", "[No text]"]
        assert Conversation.objects.get().title == "A2024"

    def test_a_message_with_nothing_in_it_gets_a_fixed_answer(self, pager):
        assert pager.ask("").text.startswith("Sorry, I can't read that.")

    def test_files_that_are_left_out_are_named_and_the_message_is_answered(self, pager, model, boss):
        large = SimpleUploadedFile("large.pdf", b"%PDF-1.7" + bytes(10**7))
        files = [SimpleUploadedFile("run\0.exe", b"MZ"), large, *(pdf(f"{n}.pdf") for n in range(6))]
        receive(pager, replace(HELLO, files=files))
        assert pager.next_answer().text == "Noted."
        assert len(Turn.objects.get(seq=1).attachments) == 5
        screen = boss.screen(Conversation.objects.get()).json()["entries"]
        for name in ("run.exe", "large.pdf", "5.pdf"):
            assert f"“{name}” was left out" in model.last_read
            assert f"“{name}” was left out" in screen


class TestLimits:
    def assert_left_to_staff(self, pager):
        assert Conversation.objects.get().mode == Mode.STAFF
        assert not Run.objects.filter(finished_at=None).exists()
        assert pager.flush() == []

    def test_a_burst_costs_no_more_runs_or_replies_than_the_cap(self, pager, model, settings):
        settings.SUPPORT_VISITOR_MESSAGES_PER_MINUTE = 100
        pager.answers_per_hour, pager.conversation_for = 3, lambda incoming: None
        for n in range(8):
            receive(pager, replace(HELLO, id=str(n), sender=f"echo+{n}@example.org"))
        assert len(pager.flush()) == len(model.requests) == 3
        assert Conversation.objects.filter(waiting_since__isnull=False, last_seq=1).count() == 5

    def test_the_daily_cap_outlasts_the_hour(self, pager):
        pager.answers_per_hour = pager.answers_per_day = 1
        pager.ask("Hello")
        RateWindow.objects.exclude(pk=RateWindow.objects.latest("ends").pk).delete()
        receive(pager, HELLO)
        self.assert_left_to_staff(pager)

    def test_past_the_chats_own_rate_nothing_is_lost_and_staff_are_mailed_once(self, pager, settings):
        settings.SUPPORT_MESSAGES_PER_MINUTE, pager.conversation_for = 1, lambda incoming: None
        for n in range(4):
            receive(pager, replace(HELLO, id=str(n)))
        assert (Turn.objects.count(), Run.objects.count()) == (4, 1)
        assert Delivery.objects.filter(kind="waiting").count() == 1

    def test_too_many_uploads_leave_it_to_staff(self, pager, monkeypatch):
        monkeypatch.setattr(attachments, "UPLOADS_PER_MINUTE", 1)
        receive(pager, replace(HELLO, files=[pdf(), pdf("second.pdf")]))
        assert "second.pdf" in Turn.objects.last().text
        self.assert_left_to_staff(pager)

    def test_with_visitors_off_a_stranger_is_left_to_staff(self, pager, settings):
        settings.SUPPORT_VISITORS = False
        receive(pager, replace(HELLO, sender="new@example.org"))
        self.assert_left_to_staff(pager)


class TestOwners:
    def test_a_visitor_whom_the_shop_comes_to_know_goes_on_as_that_customer(self, pager):
        assert pager.ask("Hello", "new@example.org").conversation.visitor
        Customer.objects.filter(pk="lin").update(email="new@example.org")
        assert "YT7700123456" in pager.ask("Where is order A2024?", "new@example.org").text
        assert Conversation.objects.get().customer_id == "lin"

    def test_an_address_that_has_changed_hands_starts_anew(self, pager):
        first = pager.ask("Hello").conversation
        Customer.objects.filter(pk="lin").update(email="elsewhere@example.com")
        Customer.objects.filter(pk="omar").update(email="lin@example.com")
        second = pager.ask("Hello").conversation
        assert (first.customer_id, second.customer_id) == ("lin", "omar")

    def test_the_owner_is_checked_again_before_sending(self, pager):
        receive(pager, HELLO)
        Customer.objects.filter(pk="lin").update(email="elsewhere@example.com")
        assert pager.flush() == []
        assert "no longer the customer's" in ChannelMessage.objects.get(status="failed").reason


def test_with_no_threads_a_message_after_staff_have_closed_is_a_new_question(pager, model, boss):
    conversation = pager.ask("Hello").conversation
    boss.act(conversation, "reply", text="Anything else?")
    boss.act(conversation, "close", seen_seq=99)
    pager.flush()

    assert pager.ask("Do you sell lids?").text == "Noted."


def test_while_paused_a_sender_gets_one_notice_and_no_answer(pager, settings):
    settings.SUPPORT_PAUSED = True
    assert pager.ask("Where is order A2024?").text.startswith("You are in the queue")
    assert pager.flush() == []
