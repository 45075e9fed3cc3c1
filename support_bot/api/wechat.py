"""The one address that WeChat is given: it checks it with a GET, and then posts each message to it."""

import logging

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from orders.common.errors import Refused
from support_bot.channels.wechat.inbound import take_in
from support_bot.channels.wechat.safe_mode import NotFromWeChat, check_signature, read_post

logger = logging.getLogger(__name__)
MAX_BODY_BYTES = 256 * 1024


@csrf_exempt
@require_http_methods(["GET", "POST"])
def wechat(request: HttpRequest) -> HttpResponse:
    if not settings.WECHAT_APP_ID:
        return JsonResponse({"detail": _("WeChat is not set up.")}, status=404)
    body = request.read(MAX_BODY_BYTES + 1)
    if len(body) > MAX_BODY_BYTES:
        size = MAX_BODY_BYTES // 1024
        return JsonResponse({"detail": _("The request is larger than %(size)d KB.") % {"size": size}}, status=413)
    query = request.GET.dict()
    try:
        if request.method == "GET":
            check_signature(query.get("signature", ""), query)
            return HttpResponse(query.get("echostr", ""), content_type="text/plain")
        take_in(read_post(query, body))
    except Refused as error:
        # The answer goes to WeChat's server, where the shop never sees it.
        logger.warning("A request to the WeChat address was refused: %s", error)
        return JsonResponse({"detail": str(error)}, status=401 if isinstance(error, NotFromWeChat) else 400)
    return HttpResponse("success", content_type="text/plain")
