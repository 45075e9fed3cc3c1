import pytest
from django.core.cache import cache
from django.utils import translation
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from config import celery_app
from orders.importing.importer import import_shop
from tests.helpers import Chat
from tests.samples import small_shop
from tests.standin import StandIn

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def english():
    """A request leaves its language active in the thread that made it."""
    translation.activate("en")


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
def chat(shop):
    return Chat("lin")
