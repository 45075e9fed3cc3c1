"""Models: what the loop needs of one (`protocol`), and an adapter for each of two services."""

from collections.abc import Callable

from django.conf import settings

from orders.common.registry import Registry
from support_bot.llm.protocol import Model
from support_bot.llm.screening import CLAUDE, Screened

# Makes a model from its name and the effort asked for.
Provider = Callable[[str, str], Model]
PROVIDERS: Registry[Provider] = Registry()


def register_provider(name: str, provider: Provider) -> None:
    """`SUPPORT_PROVIDER` can then name it, in either case."""
    PROVIDERS.add(name.lower(), provider)


# Each SDK takes most of a second to import, and a worker needs only one of them.
def claude(name: str, effort: str) -> Model:
    from support_bot.llm.anthropic import Claude

    # Other servers speak the Messages API too.
    return Claude(name, effort) if CLAUDE.match(name) else Screened(Claude(name, effort))


def openai_compatible(name: str, effort: str) -> Model:
    from support_bot.llm.openai import OpenAICompatible

    return Screened(OpenAICompatible(name, effort))


register_provider("anthropic", claude)
register_provider("openai", openai_compatible)


def has_model() -> bool:
    """Claude has a default model and needs a key. Any other provider needs its model named."""
    return bool(settings.ANTHROPIC_API_KEY if settings.SUPPORT_PROVIDER == "anthropic" else settings.SUPPORT_MODEL)


def model_named(name: str, *, effort: str = "") -> Model:
    return PROVIDERS[settings.SUPPORT_PROVIDER](name, effort)


def configured_models() -> list[Model]:
    """The models to try, in order. With none, the assistant runs in basic mode."""
    if not has_model():
        return []
    fallback = [model_named(settings.SUPPORT_FALLBACK_MODEL)] if settings.SUPPORT_FALLBACK_MODEL else []
    return [model_named(settings.SUPPORT_MODEL, effort=settings.SUPPORT_EFFORT), *fallback]
