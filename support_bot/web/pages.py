"""The pages that customers see."""

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from orders.models import Customer
from orders.text import storable
from support_bot.chat.conversations import MAX_MESSAGE_LENGTH
from support_bot.llm import has_model
from support_bot.models import Article


def shop_context(request: HttpRequest) -> dict[str, str]:
    return {"shop_name": settings.SUPPORT_SHOP_NAME}


def chat_context() -> dict[str, object]:
    suggestions = [_("Where is my parcel?"), _("Show my recent orders"), _("How much is shipping?")]
    return {"suggestions": suggestions, "basic_mode": not has_model(), "max_length": MAX_MESSAGE_LENGTH}


@never_cache
@login_required
def chat(request: HttpRequest) -> HttpResponse:
    customer = Customer.objects.filter(user=request.user.pk).first()
    if customer is None:
        return render(request, "chat/no_customer.html", status=403)
    return render(request, "chat/page.html", chat_context() | {"customer": customer})


def article(request: HttpRequest, slug: str) -> HttpResponse:
    return render(request, "chat/article.html", {"article": get_object_or_404(Article, slug=storable(slug))})
