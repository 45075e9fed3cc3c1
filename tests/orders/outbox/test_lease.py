from datetime import timedelta
from threading import Event

import pytest
from django.utils import timezone

from orders import outbox
from orders.common import database
from orders.models import Delivery

pytestmark = pytest.mark.django_db(transaction=True)


def deliver_by(send, monkeypatch):
    monkeypatch.setitem(outbox.KINDS, "pigeon", kind := outbox.Kind("pigeon", "Pigeon", send, [3600]))
    outbox.deliver(kind.add(subject="loft").pk)


def test_a_dead_workers_delivery_is_due_again_after_one_lease(monkeypatch, settings):
    def die(delivery):
        raise SystemExit

    with pytest.raises(SystemExit):
        deliver_by(die, monkeypatch)
    left = Delivery.objects.get().due_at - timezone.now()
    assert timedelta() < left <= timedelta(seconds=settings.SUPPORT_LEASE_SECONDS)


def test_a_slow_send_keeps_its_lease_and_its_failure_still_backs_off(monkeypatch, settings):
    settings.SUPPORT_LEASE_SECONDS, renewed, leases_seen = 0.03, Event(), []
    release = database.release_connection
    monkeypatch.setattr(database, "release_connection", lambda: (release(), renewed.set()))

    def send(delivery):
        for _ in range(3):
            leases_seen.append(Delivery.objects.get().due_at)
            renewed.clear()
            renewed.wait(2)
        raise outbox.NotDelivered("Later")

    deliver_by(send, monkeypatch)
    assert leases_seen[0] < leases_seen[-1]
    assert Delivery.objects.get().due_at > timezone.now() + timedelta(minutes=59)
