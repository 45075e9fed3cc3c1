"""Routes for other systems: the shop's own, and tracking services."""

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import extend_schema
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from orders.carriers import CARRIERS, record
from orders.carriers.base import BadSignature
from orders.common.text import is_storable
from orders.files.shop_json import read_shop_json
from orders.shops import connected_shop
from orders.shops.webhooks import read_soon
from orders.store.importer import SECTIONS, import_shop
from support_bot.api.openapi import SchemaWithErrors
from support_bot.api.plumbing import bears_key, refuse_body_over

MAX_SYNC_BYTES = 10 * 2**20
SHOP_FORMAT = {
    "type": "object",
    "description": "docs/reference/shop-data.md describes the records.",
    "properties": {section: {"type": "array", "items": {"type": "object"}} for section in SECTIONS},
    "additionalProperties": False,
}


class ShopKey(BaseAuthentication):
    def authenticate(self, request: Request) -> None:
        if not bears_key(request, settings.SUPPORT_SHOP_API_KEY):
            raise AuthenticationFailed(_("The key is missing or wrong."))

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class ShopKeyScheme(OpenApiAuthenticationExtension):
    target_class = ShopKey
    name = "shopKey"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "The value of SUPPORT_SHOP_API_KEY."}


class SyncView(APIView):
    authentication_classes = (ShopKey,)
    permission_classes = ()
    schema = SchemaWithErrors()

    @extend_schema(request={"application/json": SHOP_FORMAT}, responses=dict)
    def post(self, request: Request) -> Response:
        """Import the shop format, all or nothing."""
        refuse_body_over(MAX_SYNC_BYTES, request)
        result = import_shop(read_shop_json(request.read()), wait=False)
        return Response({**result.counts, "conflicts": result.conflicts})


@csrf_exempt
@require_POST
def carrier_push(request: HttpRequest, name: str) -> HttpResponse:
    carrier = CARRIERS.get(name)
    if not carrier:
        raise Http404
    try:
        news = carrier.read_push(request.body, request.headers)
    except RequestDataTooBig:
        size = settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 1024
        return JsonResponse({"detail": _("The request is larger than %(size)d KB.") % {"size": size}}, status=413)
    except BadSignature:
        return JsonResponse({"detail": _("The signature is missing or wrong.")}, status=401)
    except (LookupError, TypeError, ValueError, AttributeError):
        return JsonResponse({"detail": _("The update is malformed.")}, status=400)
    if news:
        record(carrier, news)
    return JsonResponse(carrier.acknowledgement)


@csrf_exempt
@require_POST
def shop_webhook(request: HttpRequest, name: str) -> HttpResponse:
    """Shops switch off a webhook that is slow or answers anything but 200, so the record is read later."""
    shop = connected_shop()
    if not shop or shop.name != name:
        raise Http404
    # An order with many lines is larger than Django lets `request.body` be.
    body = request.read(MAX_SYNC_BYTES + 1)
    if len(body) > MAX_SYNC_BYTES:
        size = MAX_SYNC_BYTES // 1024
        return JsonResponse({"detail": _("The request is larger than %(size)d KB.") % {"size": size}}, status=413)
    try:
        reference = shop.read_webhook(body, request.headers)
        if reference and not (0 < len(reference.id) <= 200 and is_storable(reference.id)):
            raise ValueError
    except BadSignature:
        return JsonResponse({"detail": _("The signature is missing or wrong.")}, status=401)
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        return JsonResponse({"detail": _("The update is malformed.")}, status=400)
    if reference:
        read_soon(reference)
    return JsonResponse({})


urlpatterns = [
    path("shops/<name>", shop_webhook),
    path("shop/sync", SyncView.as_view()),
    path("carriers/<name>", carrier_push, name="carrier-push"),
]
