from django.conf import settings

from support_bot.llm.protocol import Model

PROVIDERS = ("anthropic", "openai")


def has_model() -> bool:
    if settings.SUPPORT_PROVIDER == "openai":
        return bool(settings.SUPPORT_MODEL)
    return bool(settings.ANTHROPIC_API_KEY)


def model_named(name: str, *, effort: str = "") -> Model:
    # Each SDK takes most of a second to import, and a worker needs only one of them.
    if settings.SUPPORT_PROVIDER == "openai":
        from support_bot.llm.openai import OpenAICompatible

        return OpenAICompatible(name, effort=effort)
    from support_bot.llm.anthropic import Claude

    return Claude(name, effort)


def configured_models() -> list[Model]:
    """The models to try, in order. With none, the assistant runs in basic mode."""
    if not has_model():
        return []
    fallback = [model_named(settings.SUPPORT_FALLBACK_MODEL)] if settings.SUPPORT_FALLBACK_MODEL else []
    return [model_named(settings.SUPPORT_MODEL, effort=settings.SUPPORT_EFFORT), *fallback]
