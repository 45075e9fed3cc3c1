from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from support_bot.chat import handoff
from support_bot.desk import figures
from support_bot.models import Conversation, DayFigures, Handoff, ModelCall, Run, Turn
from support_bot.tasks import tidy
from tests.helpers import Chat, Staff


def shown(boss):
    context = boss.client.get("/admin/dashboard/").context
    return context, {chart["title"]: chart["headline"] for chart in context["charts"]}


def waiting_for(minutes):
    chat = Chat()
    chat.post("handoff")
    assert Handoff.objects.filter(conversation=chat.id).update(asked_at=F("asked_at") - timedelta(minutes=minutes))
    return chat


def answered_days_ago(days, *waits_ms):
    then = timezone.now() - timedelta(days)
    conversation = Conversation.objects.create(customer_id="lin", last_seq=1, created_at=then, updated_at=then)
    for ms in waits_ms:
        conversation.runs.create(first_seq=1, created_at=then, finished_at=then, first_words_ms=ms)
    return timezone.localdate(then)


def test_the_dashboard_prices_cache_reads_and_names_unpriced_models(boss, model, settings):
    Chat().say("Hello there")
    assert float(ModelCall.objects.get().cost) == pytest.approx((100 * 2 + 50 * 10 + 1000 * 0.1) / 1e6)
    settings.SUPPORT_MODEL = "unheard-of"
    model.will_call("hand_off", summary="")
    Chat().say("A person please")
    boss.ask().say("Not counted")
    charts = boss.client.get("/admin/dashboard/").context["charts"]
    assert [charts[n]["headline"] for n in (0, 2, 7, 8)] == ["2", "50%", "2,300", "$0.00 + unpriced"]


def test_a_median_is_that_of_the_whole_period_and_outlives_retention(boss, settings):
    answered_days_ago(3, 1000, 1100, 1234, 1300, 1400)
    answered_days_ago(2, 9000)
    answered_days_ago(1, 20_000)
    assert shown(boss)[1]["Time to first words (median)"] == "1.30 s"
    settings.SUPPORT_RETENTION_DAYS = 1
    tidy()
    tidy()
    assert not Run.objects.exists()
    assert shown(boss)[1]["Time to first words (median)"] == "1.30 s"


def test_days_stored_by_the_release_keep_their_figures_and_gain_what_can_still_be_counted(boss, settings):
    settings.SUPPORT_RETENTION_DAYS = 15
    old = {"conversations": 4, "unaided": 3, "up": 1, "down": 0, "first_words_ms": 700, "models": {}, "tools": {}}
    for day in (answered_days_ago(10, 500, 700), timezone.localdate() - timedelta(20)):
        DayFigures.objects.create(day=day, figures=old)
    context, headlines = shown(boss)
    assert (headlines["Conversations"], headlines["Time to first words (median)"]) == ("8", "0.60 s")
    assert context["days_left_out"] == 1


def test_stored_days_are_added_up_again_in_a_new_time_zone(boss, settings):
    then = (timezone.now() - timedelta(10)).replace(hour=20)  # The next day, in Shanghai.
    Conversation.objects.create(customer_id="lin", last_seq=1, created_at=then, updated_at=then)
    for zone, day in [("Asia/Shanghai", then.date() + timedelta(1)), ("UTC", then.date())]:
        settings.TIME_ZONE = zone
        shown(boss)
        assert [row.day for row in DayFigures.objects.all() if row.figures["conversations"]] == [day]


def test_waits_closings_and_agents(boss):
    ann, slow, quick = Staff("ann"), waiting_for(30), waiting_for(10)
    handoff.put_in_queue(Conversation.objects.get(pk=slow.id))  # Back in the queue, the wait goes on.
    for chat in (slow, quick):
        ann.act(chat, "reply", text="Hello")
    for rows in (Conversation.objects.filter(pk=slow.id), Turn.objects.filter(conversation=slow.id)):
        rows.update(created_at=F("created_at") - timedelta(1))
    ann.act(slow, "hand_back", seen_seq=99)
    ann.act(slow, "reply", text="One more thing")
    boss.act(quick, "take_over", displacing=ann.user.pk)
    boss.act(quick, "reply", text="Goodbye")
    boss.act(quick, "close", seen_seq=99)
    boss.act(waiting_for(50), "close", seen_seq=99)
    unasked, gave_up = Chat(), waiting_for(70)
    unasked.say("Hello")
    boss.act(unasked, "close", seen_seq=99)
    boss.act(gave_up, "hand_back", seen_seq=99)
    boss.act(gave_up, "close", seen_seq=99)

    context, headlines = shown(boss)
    assert headlines["Wait for a person (median)"] == "20.0 min"
    assert headlines["Time to close (median)"] == "30.0 min"
    assert context["never_answered"] == 2
    assert [list(row.values()) for row in context["agents"]] == [["ann", 2, 3, 0, "20.0 min"], ["sue", 1, 1, 4, "–"]]


def test_the_days_before_the_first_conversation_are_added_up_once(chat, django_assert_max_num_queries):
    chat.say("Hello")
    Conversation.objects.update(created_at=F("created_at") - timedelta(2))
    with django_assert_max_num_queries(120):
        rows = figures.stored_days(figures.MAX_DAYS)
    assert [row.figures["conversations"] for row in rows] == [0] * (figures.MAX_DAYS - 3) + [1, 0]
    assert rows[40].figures == figures.add_up(rows[40].day)
