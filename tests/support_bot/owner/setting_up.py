from support_bot.models import SetupProbe
from support_bot.tasks import probe_step


def states(owner):
    return {each.step.name: each.state for each in owner.client.get("/admin/setup/model/").context["steps"]}


def run_probes():
    for waiting in SetupProbe.objects.filter(findings__isnull=True):
        probe_step(waiting.pk, "en")


def probe(owner, step):
    owner.client.post(f"/admin/setup/{step}/test/")
    run_probes()
    return owner.client.get(f"/admin/setup/{step}/").text
