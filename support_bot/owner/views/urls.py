from django.urls import path

from support_bot.desk.views.access import needing
from support_bot.owner.views import setup

urlpatterns = [
    path("setup/", needing("manage_team", setup.page), name="setup"),
]
