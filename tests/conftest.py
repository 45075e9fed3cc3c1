import functools
import os
import socket

import httpcore2
import pytest
from django.contrib.auth.models import Group
from django.core.cache import cache
from django.db import connection, transaction
from django.utils import translation
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from config import celery_app
from orders.store.importer import import_shop
from support_bot.chat import inbox_rules
from support_bot.desk.roles import ROLES, shipped_permissions
from support_bot.ops import following, stored_settings
from support_bot.teaching import versions
from support_bot.teaching.content import UNTAUGHT
from tests.helpers import Chat, Staff
from tests.samples import small_shop
from tests.standin import StandIn

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")

FILLED_BY_MIGRATE = {"django_content_type", "auth_permission", "auth_group", "auth_group_permissions"}


@pytest.fixture(scope="session", autouse=True)
def one_tls_context():
    """Each stand-in has a new address and so a new client, which would read every root certificate again."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(httpcore2, "default_ssl_context", functools.cache(httpcore2.default_ssl_context))
        yield


@pytest.fixture(autouse=True)
def own_settings_stay():
    """No thread lays stored settings over a test's, and what a test sets counts as the server's."""
    following.followers.add(os.getpid())
    stored_settings.set_by_the_module.cache_clear()


@pytest.fixture(autouse=True)
def english():
    """A request leaves its language active in the thread that made it."""
    translation.activate("en")


@pytest.fixture(autouse=True)
def untaught():
    """What a test publishes stays in memory after its rows have gone."""
    versions.in_memory = UNTAUGHT
    inbox_rules.in_memory = []


@functools.cache
def tables_that_tests_fill():
    return set(connection.introspection.django_table_names()) - FILLED_BY_MIGRATE


def restore_roles():
    """A test may have given a permission, or taken one away."""
    roles = Group.objects.filter(name__in=ROLES)
    shipped = {(name, codename) for name, codenames in ROLES.items() for codename in codenames}
    if set(roles.values_list("name", "permissions__codename")) != shipped:
        for group in roles:
            group.permissions.set(shipped_permissions(group.name))


@pytest.fixture
def transactional_db(django_db_setup, django_db_blocker):
    """Replaces pytest-django's, which makes all permissions and groups anew after each test. This one keeps them."""
    with django_db_blocker.unblock():
        yield
        with transaction.atomic(), connection.cursor() as cursor:
            for table in tables_that_tests_fill():
                cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
            restore_roles()
        connection.close()


@pytest.fixture
def shop(transactional_db):
    """Really committed, because tools run on threads of their own."""
    import_shop(small_shop())
    yield
    celery_app.control.purge()
    cache.clear()


@pytest.fixture
def model(settings):
    server = StandIn()
    settings.ANTHROPIC_API_KEY, settings.ANTHROPIC_BASE_URL = "stand-in", server.url
    settings.OPENAI_BASE_URL = f"{server.url}/v1"
    yield server
    server.shutdown()
    server.server_close()
    assert not server.flaws


@pytest.fixture
def configurable(transactional_db, settings, monkeypatch):
    """A process in which the server fixes no setting. What `configure` changes in it is undone after the test."""
    monkeypatch.delenv("SUPPORT_TIME_ZONE")
    for name, value in stored_settings.parse({}).items():
        setattr(settings, name, value)
    settings.TYPED_IN_BROWSER = frozenset()
    stored_settings.set_by_the_module.cache_clear()
    stored_settings.set_by_the_module()


@pytest.fixture
def names(monkeypatch):
    """Stands in for DNS. A test can add names; any other, unless it is an address already, does not resolve."""
    known = {"localhost": "127.0.0.1", "inside.example": "127.0.0.1"}
    resolve = socket.getaddrinfo

    def look_up(host, port, family=0, type=0, proto=0, flags=0):
        return resolve(known.get(host, host), port, family, type, proto, flags | socket.AI_NUMERICHOST)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return known


@pytest.fixture
def chat(shop):
    return Chat("lin")


@pytest.fixture
def boss(shop):
    return Staff("sue", "Supervisor")
