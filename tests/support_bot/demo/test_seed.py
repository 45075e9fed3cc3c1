from django.contrib.auth.models import User

from orders.models import Order
from support_bot.demo.seed import seed_demo


def test_the_demo_has_every_state_and_no_passwords_and_seeding_again_keeps_changes(db):
    seed_demo()
    assert set(Order.objects.values_list("status", flat=True)) == set(Order.Status.values)
    assert Order.objects.values_list("total", "shipping_fee").get(number="A2024") == (211, 12)
    assert not any(user.has_usable_password() for user in User.objects.all())
    Order.objects.update(status="cancelled")
    seed_demo()
    assert not Order.objects.exclude(status="cancelled").exists()
