"""Staff's way to a conversation's files."""

from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

from orders.common.errors import NotFound, Refused, TooFast
from support_bot.chat.attachments import FileTooLarge, as_data, store_upload
from support_bot.desk.views.access import viewable
from support_bot.models import Conversation, Identity
from support_bot.web.files import file_response


@require_POST
def upload(request: HttpRequest, pk: UUID) -> HttpResponse:
    conversation = viewable(request, Conversation, pk)
    if not (request.user.pk and request.user.has_perm("support_bot.answer_conversation")):
        raise PermissionDenied
    try:
        attachment = store_upload(conversation, request.FILES.get("file"), sender=Identity.staff(request.user.pk))
    except (Refused, TooFast) as refusal:
        status = 413 if isinstance(refusal, FileTooLarge) else 429 if isinstance(refusal, TooFast) else 400
        return JsonResponse({"detail": str(refusal)}, status=status)
    return JsonResponse(as_data(attachment), status=201)


def download(request: HttpRequest, pk: UUID, attachment_id: UUID) -> FileResponse:
    conversation = viewable(request, Conversation, pk)
    try:
        return file_response(conversation.attachments.filter(pk=attachment_id).first(), small="small" in request.GET)
    except NotFound:
        raise Http404 from None
