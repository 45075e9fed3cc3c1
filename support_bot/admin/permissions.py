"""Django stores the names of roles and permissions in English. Its own pages for them show them translated."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, Permission, User
from django.db.models import ManyToManyField
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_otp.plugins.otp_static.admin import StaticDevice
from django_otp.plugins.otp_totp.admin import TOTPDevice

from support_bot.desk.roles import role_name

VERBS = {"add": _("Can add"), "change": _("Can change"), "delete": _("Can delete"), "view": _("Can view")}


def name_of(row: Group | Permission) -> str:
    if isinstance(row, Group):
        return role_name(row)
    verb, _separator, model = row.codename.partition("_")
    is_standard = verb in VERBS and model == row.content_type.model
    return f"{row.content_type} | {VERBS[verb] if is_standard else gettext(row.name)}"


class TranslatedChoices(admin.ModelAdmin):
    def formfield_for_manytomany(self, db_field: ManyToManyField, request: HttpRequest, **kwargs: Any) -> Any:
        field: Any = super().formfield_for_manytomany(db_field, request, **kwargs)
        field.label_from_instance = name_of
        return field


class RoleFilter(admin.RelatedFieldListFilter):
    def field_choices(self, *args: Any, **kwargs: Any) -> list[tuple[str, Any]]:
        return [(pk, role_name(Group(name=str(name)))) for pk, name in super().field_choices(*args, **kwargs)]


admin.site.unregister([Group, User])
# django-otp's own pages would let a superuser give anyone a device or a recovery code of their choosing.
admin.site.unregister([StaticDevice, TOTPDevice])


@admin.register(Group)
class GroupAdmin(TranslatedChoices, auth_admin.GroupAdmin):
    list_display = ["role"]

    @admin.display(description=_("name"), ordering="name")
    def role(self, group: Group) -> str:
        return role_name(group)


@admin.register(User)
class UserAdmin(TranslatedChoices, auth_admin.UserAdmin):
    list_filter = ["is_staff", "is_superuser", "is_active", ("groups", RoleFilter)]
