from typing import TypeVar
from uuid import UUID

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import Http404, HttpRequest

Row = TypeVar("Row", bound=Model)


def viewable(model_admin: "admin.ModelAdmin[Row]", request: HttpRequest, object_id: str | UUID) -> Row:
    if not model_admin.has_view_permission(request):
        raise PermissionDenied
    if (found := model_admin.get_object(request, str(object_id))) is None:
        raise Http404
    return found
