from django.urls import path

from support_bot.desk.views.access import needing
from support_bot.owner.views import settings, setup
from support_bot.owner.views.access import for_owners

urlpatterns = [
    path("setup/", needing("manage_team", setup.page), name="setup"),
    path("settings/", for_owners(settings.section), name="settings"),
    path("settings/changes/", for_owners(settings.changes), name="setting-changes"),
    path("settings/<slug:name>/", for_owners(settings.section), name="settings-section"),
]
