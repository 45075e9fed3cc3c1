import uuid
from datetime import timedelta

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone
from redis import RedisError

from orders import outbox
from orders.common.cache import shared_cache
from orders.common.errors import Refused
from orders.models import Delivery
from orders.outbox import NotDelivered
from support_bot.channels.base import CHANNELS, Held, Incoming
from support_bot.channels.receiving import receive
from support_bot.channels.sending import collect_answers, discard_draft, register_channel, report_failure, send_draft
from support_bot.chat import handoff
from support_bot.chat.proposals import decide_proposal, expire_proposals
from support_bot.chat.runs import from_now
from support_bot.desk import inbox
from support_bot.models import ChannelMessage, Conversation, Proposal, Run, Turn
from support_bot.ops.sweeper import sweep
from tests.helpers import Chat, Staff, deliver_all, in_parallel, work
from tests.standin import Step
from tests.support_bot.channels.pager import Pager

CANCEL = ("cancel_order", {"order_number": "A2025", "reason": "x"})


def write(pager, text="Hello there"):
    receive(pager, Incoming(id=uuid.uuid4().hex, sender="lin@example.com", text=text))


def texts(answers):
    return [answer.text for answer in answers]


def reply(user, text):
    handoff.reply(Conversation.objects.get(), user, text=text, client_id=uuid.uuid4())


def statuses():
    return list(ChannelMessage.objects.exclude(status="received").order_by("pk").values_list("status", flat=True))


def failing(pager, monkeypatch, error):
    def send(answer):
        raise error

    monkeypatch.setattr(pager, "send", send)


class TestWhatIsSent:
    def test_remarks_cards_and_the_answer_are_one_message(self, pager, model):
        model.will(Step("Looking.", [("get_order", {"order_number": "A2024"})], midway=collect_answers))
        model.will(Step("Found.", before=collect_answers))
        answer = pager.ask("Where is A2024?")
        assert answer.text.startswith("Looking.\n\nFound.")
        assert answer.is_automatic

    def test_of_the_notices_only_that_of_the_queue_is_sent(self, pager, model, boss):
        model.will_call("hand_off", summary="Help")
        assert "in the queue" in pager.ask("A person, please").text
        conversation = Conversation.objects.get()
        handoff.take_over(conversation, boss.user)
        assert pager.flush() == []
        handoff.hand_back(conversation, boss.user, seen_seq=99)
        assert pager.flush() == []
        reply(boss.user, "Here I am.")
        handoff.close(conversation, boss.user, seen_seq=99)
        assert not Delivery.objects.filter(kind="answered").exists()
        assert texts(pager.flush()) == ["Here I am."]

    def test_a_proposal_lasts_a_day_and_expires_in_silence(self, pager, model):
        model.will(Step(calls=[CANCEL]))
        write(pager)
        work()
        assert Proposal.objects.get().expires_at > timezone.now() + timedelta(hours=23)
        pager.flush()
        Proposal.objects.update(expires_at=timezone.now())
        expire_proposals()
        assert Proposal.objects.get().status == "expired"
        assert pager.flush() == []


class TestDrafts:
    @pytest.fixture
    def draft(self, pager, model):
        pager.waits_for_staff = lambda: True
        model.will(Step("One moment.", [CANCEL]), Step("Please confirm."))
        write(pager)
        assert pager.flush() == []
        return ChannelMessage.objects.get(status="draft")

    def test_two_clicks_send_once_and_a_colleague_is_refused(self, pager, draft, boss):
        in_parallel(*[lambda: send_draft(ChannelMessage.objects.get(pk=draft.pk), boss.user)] * 2)
        for too_late in (
            lambda: send_draft(draft, Staff("ann").user),
            lambda: send_draft(draft, boss.user, text="Other words"),
            lambda: discard_draft(draft, boss.user),
        ):
            with pytest.raises(Refused, match="already"):
                too_late()
        [answer] = pager.flush()
        assert not answer.is_automatic

    def test_days_later_its_proposal_still_works_and_the_outcome_does_not_wait(self, pager, draft, boss):
        Proposal.objects.update(expires_at=timezone.now() - timedelta(3))
        expire_proposals()
        send_draft(draft, boss.user)
        pager.flush()
        assert decide_proposal(Proposal.objects.get(), confirm=True).status == "done"
        assert "cancelled" in pager.next_answer().text

    def test_an_edit_is_what_was_said(self, pager, draft, boss, model):
        with pytest.raises(Refused, match="no text"):
            send_draft(draft, boss.user, text=" ")
        for _ in range(2):
            send_draft(draft, boss.user, text="Here is the link.")
        answer = pager.next_answer()
        assert answer.text.startswith("Here is the link.")
        assert "A2025" in answer.text
        assert Turn.objects.get(staff=boss.user).text == "Here is the link."
        write(pager)
        work()
        assert "Here is the link." in model.last_read
        assert "Please confirm." not in model.last_read

    def test_a_discarded_one_is_known_as_unsent_and_its_proposal_is_withdrawn(self, pager, draft, boss, model):
        for _ in range(2):
            discard_draft(draft, boss.user)
        assert pager.flush() == []
        assert Proposal.objects.get().status == "withdrawn"
        write(pager)
        work()
        assert r"until you confirm it.\", \"never_sent_to_the_customer\": true" in model.last_read

    def test_staffs_reply_goes_alone_and_discards_every_draft(self, pager, draft, boss):
        write(pager)
        work()
        reply(boss.user, "Let me.")
        with pytest.raises(Refused):
            send_draft(draft, boss.user)
        assert texts(pager.flush()) == ["Let me."]
        assert statuses() == ["discarded", "discarded", "sent"]

    def test_a_new_message_discards_it_and_one_draft_answers_all(self, pager, draft, boss, model):
        for question in ("Second question", "Third question"):
            write(pager, question)
            pager.flush()
        assert statuses() == ["discarded", "discarded", "draft"]
        assert Proposal.objects.get().status == "withdrawn"
        asked = draft.conversation.model_messages.filter(role="user").latest("pk").content
        assert all(f'"{words}"' in asked for words in ("Hello there", "Second question", "Third question"))
        assert "Please confirm." not in model.last_read
        with pytest.raises(Refused, match="already"):
            send_draft(draft, boss.user)

    def test_a_question_whose_draft_was_sent_is_not_asked_again(self, pager, draft, boss):
        send_draft(draft, boss.user)
        for question in ("Second question", "Third question"):
            write(pager, question)
            pager.flush()
        assert draft.conversation.runs.latest("pk").first_seq == Turn.objects.get(text="Second question").seq

    def test_the_notice_of_the_queue_outlasts_a_new_message(self, pager, draft, model):
        model.will_call("hand_off", summary="Help")
        for _ in range(2):
            write(pager)
            pager.flush()
        assert statuses() == ["discarded", "draft"]

    def test_one_whose_proposal_was_replaced_goes_only_without_it(self, pager, draft, boss, chat, model):
        model.will(Step(calls=[CANCEL]))
        chat.say("Cancel A2025")
        for text in (None, "Confirm below."):
            with pytest.raises(Refused, match="no longer open"):
                send_draft(draft, boss.user, text=text)
        send_draft(draft, boss.user, text="See the chat.", without_proposal=True)
        assert pager.next_answer().text == "See the chat."

    def test_one_that_replaces_its_own_proposal_can_be_sent(self, pager, draft, boss, model):
        model.will(Step(calls=[CANCEL]), Step(calls=[CANCEL]), Step("Please confirm."))
        write(pager)
        pager.flush()
        send_draft(ChannelMessage.objects.get(status="draft"), boss.user)
        assert "/confirm/" in pager.next_answer().text

    def test_closing_discards_it(self, pager, draft, boss):
        handoff.close(draft.conversation, boss.user, seen_seq=99)
        assert pager.flush() == []
        assert statuses() == ["discarded"]


class TestTrouble:
    @pytest.mark.parametrize(("error", "tries"), [(NotDelivered("No such user", final=True), 1), (OSError("No"), 10)])
    def test_one_that_is_given_up_is_flagged_and_blocks_nothing(self, pager, monkeypatch, error, tries):
        write(pager)
        with monkeypatch.context() as patch:
            failing(pager, patch, error)
            for _ in range(tries):
                assert not Conversation.objects.get().flagged
                pager.flush()
        assert str(error) in ChannelMessage.objects.get(status="failed").reason
        assert Conversation.objects.get().flagged
        pager.ask("Hello again")
        assert inbox.waiting()
        outbox.send_again(Delivery.objects.all())
        assert len(pager.flush()) == 1
        assert not Conversation.objects.get().flagged
        assert statuses() == ["sent", "sent"]

    def test_a_bounce_that_comes_at_once_is_not_overwritten(self, pager):
        pager.send = lambda answer: report_failure(answer.message, "Bounced\0")
        write(pager)
        pager.flush()
        assert statuses() == ["failed"]

    def test_held_messages_go_in_order_when_the_customer_writes(self, pager, monkeypatch, boss):
        write(pager)
        for text in ("One", "Two"):
            reply(boss.user, text)
            collect_answers()
        with monkeypatch.context() as patch:
            failing(pager, patch, Held("Closed"))
            deliver_all()
        reply(boss.user, "Three")
        assert pager.flush() == []
        assert statuses() == ["held"] * 3
        assert Conversation.objects.get().flagged
        write(pager)
        assert texts(pager.flush()) == ["One", "Two", "Three"]

    @pytest.mark.parametrize("reply_to_check", ["", "A9999"])
    def test_a_held_answer_waits_in_the_inbox_until_it_is_sent(self, pager, monkeypatch, reply_to_check):
        write(pager)
        with monkeypatch.context() as patch:
            failing(pager, patch, Held("Closed"))
            pager.flush()
        assert inbox.waiting().get().since
        Turn.objects.filter(author="assistant").update(flag=reply_to_check)
        write(pager)
        pager.flush()
        assert not inbox.waiting()
        assert Conversation.objects.get().flagged == bool(reply_to_check)

    def test_one_that_is_held_behind_another_raises_a_cleared_flag_again(self, pager, monkeypatch, boss):
        failing(pager, monkeypatch, Held("Closed"))
        write(pager)
        pager.flush()
        boss.act(Conversation.objects.get(), "clear_flag")
        assert not inbox.waiting()
        reply(boss.user, "Are you there?")
        pager.flush()
        assert [alert["title"] for alert in inbox.alerts_for(boss.user)] == ["An answer has not reached the customer"]

    def test_nothing_is_held_for_a_customer_who_wrote_during_the_try(self, pager):
        def send(answer):
            write(pager)
            raise Held("Closed")

        pager.send = send
        write(pager)
        pager.flush()
        assert statuses() == ["queued"]


class TestTheChatPage:
    def test_a_channels_conversation_is_out_of_its_reach(self, pager, model):
        model.will(Step(calls=[CANCEL]))
        conversation, chat = pager.ask("Cancel A2025").conversation, Chat()
        assert [row["id"] for row in chat.client.get("/api/v1/conversations").json()["results"]] == [chat.id]
        chat.path = f"/api/v1/conversations/{conversation.pk}"
        decide = chat.client.post(f"/api/v1/actions/{Proposal.objects.get().pk}/confirm")
        tries = [chat.client.get(f"{chat.path}/turns"), chat.send("Hi"), chat.post("handoff"), decide]
        assert [response.status_code for response in tries] == [404] * 4

    def test_a_chat_follows_the_customer_to_a_channel_and_back_and_has_no_drafts(self, pager, model, chat):
        model.will(Step("On the page."), Step("On the pager."), Step("Back."))
        chat.say("Hello")
        pager.conversation_for = lambda incoming: Conversation.objects.get()
        pager.waits_for_staff = lambda: True
        assert pager.ask("Hello").text == "On the pager."
        assert chat.say("Hello") == "Back."
        assert pager.flush() == []
        assert statuses() == ["sent"]


@pytest.mark.parametrize(("name", "error"), [("web", "already taken"), ("", "1 to 20"), ("x" * 21, "1 to 20")])
def test_a_channel_whose_name_cannot_work_stops_the_start(name, error):
    with pytest.raises(ImproperlyConfigured, match=error):
        register_channel(type("Misnamed", (Pager,), {"name": name}))


def test_a_channel_chooses_how_often_it_is_tried(pager, monkeypatch):
    del CHANNELS["pager"]
    register_channel(type("Impatient", (Pager,), {"backoff": ()}))
    failing(pager := CHANNELS["pager"], monkeypatch, OSError("No"))
    write(pager)
    pager.flush()
    assert statuses() == ["failed"]


def test_a_finished_answer_goes_out_while_redis_is_away_and_another_run_waits(pager, monkeypatch):
    def time_out(*arguments):
        raise RedisError

    write(pager)
    work()
    pager.hear("Hello there", sender="someone@example.com")
    Run.objects.filter(finished_at=None).update(due_at=from_now(-5))
    monkeypatch.setattr(shared_cache(), "add", time_out)
    sweep()
    deliver_all()
    assert [answer.message.address for answer in pager.sent] == ["lin@example.com"]
