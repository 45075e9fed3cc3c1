"""Who may open a page of the desk."""

from collections.abc import Callable
from typing import TypeVar
from uuid import UUID

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse

Row = TypeVar("Row", bound=Model)
View = Callable[..., HttpResponse]


def needing(permission: str, view: View) -> View:
    """For signed-in staff who hold that permission of this app's."""
    return admin.site.admin_view(permission_required(f"support_bot.{permission}", raise_exception=True)(view))


def viewable(request: HttpRequest, model: type[Row], pk: str | UUID) -> Row:
    """By the same rules as admin's own page for the row."""
    model_admin = admin.site.get_model_admin(model)
    if not model_admin.has_view_permission(request):
        raise PermissionDenied
    found = model_admin.get_object(request, str(pk))
    if found is None:
        raise Http404
    return found
