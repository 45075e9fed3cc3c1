from django.urls import path

from support_bot.owner.views import settings, setup
from support_bot.owner.views.access import for_owners

urlpatterns = [
    path("setup/", for_owners(setup.resume), name="setup"),
    path("setup/<slug:name>/", for_owners(setup.page), name="setup-step"),
    path("setup/<slug:name>/test/", for_owners(setup.test_again), name="setup-test"),
    path("settings/", for_owners(settings.section), name="settings"),
    path("settings/changes/", for_owners(settings.changes), name="setting-changes"),
    path("settings/<slug:name>/", for_owners(settings.section), name="settings-section"),
]
