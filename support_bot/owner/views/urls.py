from django.urls import path

from support_bot.desk.views.access import needing
from support_bot.owner.setup.widget import download_plugin
from support_bot.owner.views import first_owner, go_live, guidance, procedures, settings, setup, suggestions, versions
from support_bot.owner.views.access import for_owners

urlpatterns = [
    # Under password/, which our logs and the proxies' leave out.
    path("password/<token>/", first_owner.page, name="first-owner"),
    path("setup/widget/support-bot.zip", for_owners(download_plugin), name="wordpress-plugin"),
    path("setup/", for_owners(setup.resume), name="setup"),
    path("setup/<slug:name>/", for_owners(setup.page), name="setup-step"),
    path("setup/<slug:name>/test/", for_owners(setup.test_again), name="setup-test"),
    path("settings/", for_owners(settings.section), name="settings"),
    path("settings/changes/", for_owners(settings.changes), name="setting-changes"),
    path("settings/<slug:name>/", for_owners(settings.section), name="settings-section"),
    path("teach/", for_owners(guidance.page), name="teach"),
    path("teach/procedures/", for_owners(procedures.listing), name="teach-procedures"),
    path("teach/procedures/new/", for_owners(procedures.edit), name="teach-new-procedure"),
    path("teach/procedures/starters/", for_owners(procedures.add_starter), name="teach-add-starter"),
    path("teach/procedures/<str:name>/edit/", for_owners(procedures.edit), name="teach-procedure"),
    path("teach/procedures/<str:name>/remove/", for_owners(procedures.remove), name="teach-remove-procedure"),
    path("teach/suggestions/", for_owners(suggestions.listing), name="teach-suggestions"),
    path("teach/suggestions/<int:gap>/article/", for_owners(suggestions.article), name="teach-suggested-article"),
    path("teach/suggestions/<int:gap>/procedure/", for_owners(suggestions.procedure), name="teach-suggested-procedure"),
    path("teach/versions/", for_owners(versions.listing), name="teach-versions"),
    path("teach/versions/discard/", for_owners(versions.discard), name="teach-discard"),
    path("teach/versions/<int:number>/", for_owners(versions.detail), name="teach-version"),
    path("teach/go-live/", for_owners(go_live.page), name="go-live"),
    path("pause/", needing("pause_assistant", go_live.pause), name="pause"),
]
