"""The model, from a list of services, or basic mode."""

from collections.abc import Iterable

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from orders.common.findings import Finding
from orders.common.settings import SETTINGS
from orders.common.settings.model import MODEL
from support_bot.llm import has_model
from support_bot.ops import diagnosis
from support_bot.ops.stored_settings import fixed_settings, stored_texts
from support_bot.owner.controls import field_for
from support_bot.owner.setup.forms import StepForm, posted, unless_fixed_alike
from support_bot.owner.setup.model_services import SERVICES, Service
from support_bot.owner.setup.probing import start_probe
from support_bot.owner.setup.step import Step

BASIC = "basic"
# What was set for one service would be wrong for the next.
OF_ONE_SERVICE = ("SUPPORT_FALLBACK_MODEL", "SUPPORT_SMALL_MODEL", "SUPPORT_EFFORT", "SUPPORT_MODEL_FIELDS")
SECONDS_TO_LOAD_A_MODEL = "60"


def service_in_use() -> Service | None:
    candidates = [service for service in SERVICES.values() if service.provider == settings.SUPPORT_PROVIDER]
    for service in candidates if has_model() else []:
        if service.is_self_hosted or getattr(settings, service.address_setting).rstrip("/") == service.address:
            return service
    return None


class ServiceForm(StepForm):
    def __init__(self, service: Service, data: QueryDict | None) -> None:
        key, address = service.key_setting, service.address_setting
        super().__init__([address, key, "SUPPORT_MODEL"] if service.is_self_hosted else [key, "SUPPORT_MODEL"], data)
        self.service, self.is_new = service, service != service_in_use()
        if self.is_new and key in self.current:
            self.fields[key] = field_for(SETTINGS[key], "")
        labels = {address: _("Address"), key: _("API key"), "SUPPORT_MODEL": _("Model")}
        shown = {address: service.address, "SUPPORT_MODEL": service.model}
        for name in self.names:
            self.fields[name].label = labels[name]
            if name in self.current:
                self.fields[name].help_text = ""
                self.fields[name].required = name != key
                if name != key:
                    self.initial[name] = shown[name] if self.is_new else getattr(settings, name)

    def clean(self) -> None:
        service, key = self.service, self.service.key_setting
        address = self.cleaned_data.get(service.address_setting, service.address)
        is_kept = not self.is_new and address.rstrip("/") == getattr(settings, service.address_setting).rstrip("/")
        typed = self.cleaned_data.get(key)
        has_key = typed or (typed is None and is_kept)
        needs_key = service.provider == "anthropic" or not service.is_self_hosted
        if needs_key and key in self.current and not has_key:
            self.add_error(key, _("Paste the key that the service gave you."))

    def changed_texts(self) -> dict[str, str]:
        if not self.is_new:
            return super().changed_texts()
        service = self.service
        timeout = SECONDS_TO_LOAD_A_MODEL if service.is_self_hosted else ""
        afresh = dict.fromkeys(OF_ONE_SERVICE, "") | {"SUPPORT_MODEL_TIMEOUT": timeout}
        chosen: dict[str, str] = {"SUPPORT_PROVIDER": service.provider}
        if not service.is_self_hosted:
            chosen[service.address_setting] = service.address
        typed = {name: self.cleaned_data[name] or "" for name in self.current}
        free = {name: text for name, text in afresh.items() if name not in fixed_settings()}
        return free | unless_fixed_alike(chosen) | typed


class BasicForm(StepForm):
    def changed_texts(self) -> dict[str, str]:
        """Basic mode is Anthropic's format with no key."""
        emptied = {"OPENAI_API_KEY", "SUPPORT_MODEL", *OF_ONE_SERVICE} - fixed_settings()
        basic = {"SUPPORT_PROVIDER": "anthropic", "ANTHROPIC_API_KEY": ""}
        return dict.fromkeys(sorted(emptied), "") | unless_fixed_alike(basic)


def is_chosen() -> bool:
    return has_model() or "SUPPORT_PROVIDER" in stored_texts()


def choice_in_use() -> str:
    if not has_model():
        return BASIC if is_chosen() else ""
    return next((name for name, service in SERVICES.items() if service == service_in_use()), "")


def page(request: HttpRequest) -> HttpResponse:
    choice = request.GET.get("choice") or choice_in_use()
    service = SERVICES.get(choice)
    form: StepForm | None = None
    if service:
        form = ServiceForm(service, posted(request))
    elif choice == BASIC:
        form = BasicForm([], posted(request))
    if form and form.saved_for(request):
        start_probe(request, STEP.name)
        return redirect("setup-step", STEP.name)
    choices = {name: each.label for name, each in SERVICES.items()} | {BASIC: _("No model: basic mode")}
    context = {"form": form, "service": service, "choices": choices, "choice": choice}
    return TemplateResponse(request, "owner/setup/model.html", context)


def probe(owner: User) -> Iterable[Finding]:
    if has_model():
        return diagnosis.try_models()
    return [Finding("ok", gettext("Basic mode answers. You can choose a model at any time."))]


STEP = Step(
    "model",
    _("The model"),
    _("Basic mode knows common requests. A model understands far more."),
    page,
    is_chosen,
    probe,
    outdated_by=MODEL.settings,
)
