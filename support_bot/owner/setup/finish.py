"""What is left to do, and the way on to teaching and going live."""

from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from support_bot.ops import diagnosis, health
from support_bot.owner.setup.step import Step
from support_bot.owner.setup.wording import for_the_owner


def page(request: HttpRequest) -> HttpResponse:
    context = {
        "findings": for_the_owner(diagnosis.review_settings()),
        "storage_fails": health.failure_of(health.probe_storage) is not None,
    }
    return TemplateResponse(request, "owner/setup/finish.html", context)


STEP = Step(
    "finish",
    _("What comes next"),
    _("Tell the assistant how your shop does things, try it, and then let it meet your customers."),
    page,
    is_done=lambda: False,
)
