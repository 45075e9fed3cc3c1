from django.conf import settings
from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from support_bot.admin import audit, conversations, customers, help, permissions, returns, saved_replies
from support_bot.identity.views import passwords, two_step

__all__ = [
    "audit",
    "conversations",
    "customers",
    "help",
    "passwords",
    "permissions",
    "returns",
    "saved_replies",
    "two_step",
]

admin.site.site_header = admin.site.site_title = settings.SUPPORT_SHOP_NAME
admin.site.index_title = _("Support desk")
