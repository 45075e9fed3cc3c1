import threading

from django.db import connection

from orders.common.database import renewing
from orders.models import Delivery


def test_the_holder_keeps_no_connection_while_it_waits_for_a_renewal(transactional_db, monkeypatch):
    held = []
    join = threading.Thread.join
    monkeypatch.setattr(threading.Thread, "join", lambda thread: (held.append(connection.connection), join(thread)))

    with renewing("a test", lambda: None, lasts=60):
        Delivery.objects.count()
        assert connection.connection

    assert held == [None]
