from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from orders.models import Order
from support_bot.demo.past import seed_past_chats
from support_bot.demo.seed import seed_demo
from support_bot.desk.outcomes import review


def test_the_demo_has_every_state_and_no_passwords_and_seeding_again_keeps_changes(db):
    seed_demo()
    assert set(Order.objects.values_list("status", flat=True)) == set(Order.Status.values)
    assert Order.objects.values_list("total", "shipping_fee").get(number="A2024") == (211, 12)
    assert not any(user.has_usable_password() for user in User.objects.all())
    Order.objects.update(status="cancelled")
    seed_demo()
    assert not Order.objects.exclude(status="cancelled").exists()


def test_the_demo_has_a_past_for_the_dashboard_once(db):
    seed_past_chats()
    seed_past_chats()
    week = review(timezone.now() - timedelta(6), timezone.now())
    assert week["outcomes"] == {"confirmed": 2, "assumed": 2, "rated_down": 1, "staff": 2}
    assert week["reasons"] == {"assistant": 1, "asked": 1}
