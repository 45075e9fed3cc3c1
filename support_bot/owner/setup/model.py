from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from orders.common.settings.model import MODEL
from support_bot.llm import has_model
from support_bot.ops import diagnosis
from support_bot.owner.setup.step import Step


def page(request: HttpRequest) -> HttpResponse:
    return TemplateResponse(request, "owner/setup/step.html", {})


STEP = Step(
    "model",
    _("The model"),
    _("Basic mode knows common requests. A model understands far more."),
    page,
    is_done=has_model,
    probe=lambda owner: diagnosis.try_models(),
    sections=(MODEL,),
)
