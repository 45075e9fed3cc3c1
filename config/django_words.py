"""Texts of Django's own that its Chinese catalogue lacks. Naming them here puts them in ours."""

from django.utils.translation import gettext_noop, ngettext_lazy

gettext_noop("Model name")
gettext_noop("Add link")
gettext_noop("Change or view list link")
gettext_noop("After you’ve created a user, you’ll be able to edit more user options.")
gettext_noop("Error:")
gettext_noop("Log out")  # Django's word can also mean closing the account.
gettext_noop("Forgotten your login credentials?")
gettext_noop("In case you’ve forgotten, you are:")
ngettext_lazy(
    "This password is too short. It must contain at least %d character.",
    "This password is too short. It must contain at least %d characters.",
)
