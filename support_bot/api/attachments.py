"""Uploading a photo or PDF, and fetching it."""

from collections.abc import Mapping
from typing import IO, Any
from uuid import UUID

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import status
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from support_bot.api import serializers as shapes
from support_bot.api.plumbing import BodyTooLarge
from support_bot.api.views import ChatView
from support_bot.chat.attachments import MAX_MEGABYTES, FileTooLarge, as_data, store_upload
from support_bot.chat.conversations import get_conversation
from support_bot.models import Attachment, Conversation
from support_bot.web.files import file_response

FORM = {"type": "object", "properties": {"file": {"type": "string", "format": "binary"}}, "required": ["file"]}


class BoundedFormParser(MultiPartParser):
    def parse(
        self, stream: IO[bytes], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        assert parser_context
        if int(parser_context["request"].META.get("CONTENT_LENGTH") or 0) > MAX_MEGABYTES * 2**20:
            raise BodyTooLarge(str(FileTooLarge()))
        return super().parse(stream, media_type, parser_context)


class UploadView(ChatView):
    parser_classes = (BoundedFormParser,)

    @extend_schema(request={"multipart/form-data": FORM}, responses={201: shapes.AttachmentSerializer})
    def post(self, request: Request, conversation_id: UUID) -> Response:
        """Store a JPEG, PNG, WebP, HEIC or PDF of up to 10 MB. A message then sends it by its id."""
        conversation = get_conversation(caller=self.caller, pk=conversation_id)
        try:
            attachment = store_upload(conversation, request.FILES.get("file"), sender=self.caller)
        except FileTooLarge as error:
            raise BodyTooLarge(str(error)) from None
        return Response(as_data(attachment), status=status.HTTP_201_CREATED)


class WhateverIsAccepted(DefaultContentNegotiation):
    """A client may well accept only `image/*`. The renderer is for errors alone."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class AttachmentView(ChatView):
    content_negotiation_class = WhateverIsAccepted

    @extend_schema(
        parameters=[OpenApiParameter("small", str, description="If present: a photo as a JPEG of up to 1024 px.")],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, attachment_id: UUID) -> FileResponse:
        """A file of one of the caller's conversations."""
        own = Attachment.objects.filter(conversation__in=Conversation.objects.on_the_page_of(self.caller))
        return file_response(own.filter(pk=attachment_id).first(), small="small" in request.query_params)
