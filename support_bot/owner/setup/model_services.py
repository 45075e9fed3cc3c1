"""The services that the set-up offers, and what each needs."""

from dataclasses import dataclass
from typing import Literal

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _


@dataclass(frozen=True)
class Service:
    label: Promise | str
    hint: Promise
    provider: Literal["anthropic", "openai"]
    address: str = ""
    model: str = ""
    # The owner gives the address, and there may be no key. Such a server can take long to load its model.
    is_self_hosted: bool = False

    @property
    def key_setting(self) -> str:
        return f"{self.provider.upper()}_API_KEY"

    @property
    def address_setting(self) -> str:
        return f"{self.provider.upper()}_BASE_URL"


SERVICES = {
    "anthropic": Service(
        "Anthropic (Claude)",
        _("Make a key at platform.claude.com, under API keys."),
        "anthropic",
        "https://api.anthropic.com",
        "claude-sonnet-5-6",
    ),
    "openai": Service(
        "OpenAI",
        _("Make a key at platform.openai.com, under API keys."),
        "openai",
        "https://api.openai.com/v1",
        "gpt-5",
    ),
    "deepseek": Service(
        "DeepSeek",
        _("Make a key at platform.deepseek.com, under API keys."),
        "openai",
        "https://api.deepseek.com/v1",
        "deepseek-chat",
    ),
    "qwen": Service(
        _("Qwen (Alibaba Cloud, China)"),
        _("Make a key in Alibaba Cloud's Model Studio, for the Beijing region."),
        "openai",
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        "qwen-plus",
    ),
    "openrouter": Service(
        "OpenRouter",
        _("Make a key at openrouter.ai, and copy the name of a model that supports tools."),
        "openai",
        "https://openrouter.ai/api/v1",
    ),
    "own": Service(
        _("Ollama, or another in OpenAI's format"),
        _(
            "The address usually ends in /v1. The model must support tools. In Ollama, set the context length to "
            "32,768 or more, or it cuts the instructions short."
        ),
        "openai",
        is_self_hosted=True,
    ),
    "own-anthropic": Service(
        _("Another in Anthropic's format"),
        _("Give the address without /v1. If the server wants no key, type any word."),
        "anthropic",
        is_self_hosted=True,
    ),
}
