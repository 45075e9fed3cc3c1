import pytest

from support_bot.models import ModelCall
from tests.helpers import Chat


def test_the_dashboard_prices_cache_reads_and_names_unpriced_models(boss, model, settings):
    Chat().say("Hello there")
    assert float(ModelCall.objects.get().cost) == pytest.approx((100 * 2 + 50 * 10 + 1000 * 0.1) / 1e6)
    settings.SUPPORT_MODEL = "unheard-of"
    model.will_call("hand_off", summary="")
    Chat().say("A person please")
    boss.ask().say("Not counted")
    charts = boss.client.get("/admin/dashboard/").context["charts"]
    assert [charts[n]["headline"] for n in (0, 1, 4, 5)] == ["2", "50%", "2,300", "$0.00 + unpriced"]
