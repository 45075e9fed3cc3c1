from django import template

from support_bot.models import SetupTest

register = template.Library()


@register.simple_tag
def setup_was_opened() -> bool:
    return SetupTest.objects.exists()
