"""How much context a local server has given a model. Ollama cuts a longer prompt without saying so."""

from collections.abc import Callable
from contextlib import suppress

import httpx2
from django.conf import settings

from orders.common.destinations import guarding
from support_bot.llm.protocol import ServiceJson

VENDOR_HOSTS = ("api.anthropic.com", "api.openai.com")
Get = Callable[[str], ServiceJson]


def context_size(model_name: str) -> int | None:
    """In tokens, or `None` if the server does not say. Ollama says only once a request has loaded the model."""
    service = "OPENAI" if settings.SUPPORT_PROVIDER == "openai" else "ANTHROPIC"
    base_url, key = getattr(settings, f"{service}_BASE_URL"), getattr(settings, f"{service}_API_KEY")
    root = base_url.rstrip("/").removesuffix("/v1")

    def get(path: str) -> ServiceJson:
        headers = {"Authorization": f"Bearer {key or 'none'}"} | settings.SUPPORT_MODEL_HEADERS
        with guarding(f"{service}_BASE_URL"):
            return httpx2.get(root + path, headers=headers, timeout=3).raise_for_status().json()

    for ask in (from_ollama, from_llama_cpp, from_vllm):
        with suppress(httpx2.HTTPError, httpx2.InvalidURL, ValueError, LookupError, TypeError, OverflowError):
            if httpx2.URL(root).host in VENDOR_HOSTS:
                return None
            size = int(ask(get, model_name))
            if size > 0:
                return size
    return None


def from_ollama(get: Get, name: str) -> int:
    sizes: dict[str, int] = {model["name"]: model["context_length"] for model in get("/api/ps")["models"]}
    return sizes.get(name) or sizes[f"{name}:latest"]


def from_llama_cpp(get: Get, name: str) -> int:
    return int(get(f"/props?{httpx2.QueryParams(model=name)}")["default_generation_settings"]["n_ctx"])


def from_vllm(get: Get, name: str) -> int:
    return int({model["id"]: model for model in get("/v1/models")["data"]}[name]["max_model_len"])
