import pytest

from support_bot.teaching.content import Procedure, Teaching
from support_bot.teaching.editing import publish
from tests.helpers import Staff

GLAZE = Procedure("glaze", "A mug has lost its glaze", "Ask for the batch number.")


def teach(guidance="We never match prices.", *procedures):
    return publish(lambda latest: Teaching(guidance=guidance).with_procedures(procedures))


@pytest.fixture
def owner(shop):
    return Staff("olga", "Owner")
