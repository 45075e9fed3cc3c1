"""The entry point of both `manage.py` and `support-bot`."""

import os
import sys
from importlib import import_module

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command, execute_from_command_line

SETTINGS_OF_COMMAND = {"demo": "config.demo_settings", "evaluate": "config.evaluation_settings"}
# These prepare the database themselves, insist on Postgres, or use none.
NO_FALLBACK = {"demo", "evaluate", "serve", "worker", "help", "--help", "--version", "makemessages", "spectacular"}
NO_TABLES_NEEDED = {"migrate", "makemigrations", "showmigrations", "check"}
FORKING = {"demo", "serve"}
# Apple's frameworks crash a process that was forked from one that had threads. These keep gunicorn's clear of them.
FORK_SAFE_ON_MACOS = {
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
    "PGGSSENCMODE": "disable",  # Or libpq asks Kerberos for credentials on every connection.
    "NO_PROXY": "localhost,127.0.0.1",  # With no proxy variable at all, Python asks the system's settings.
}


def main() -> None:
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    if sys.platform == "darwin" and command in FORKING:
        restart_with(FORK_SAFE_ON_MACOS)
    # Never taken from the environment: the demo's one-click sign-in must not reach another command.
    os.environ["DJANGO_SETTINGS_MODULE"] = SETTINGS_OF_COMMAND.get(command, "config.settings")
    try:
        import_module(os.environ["DJANGO_SETTINGS_MODULE"])
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    if command not in NO_FALLBACK and not os.environ.get("DATABASE_URL"):
        use_local_database(migrate=command not in NO_TABLES_NEEDED)
    execute_from_command_line()


def restart_with(defaults: dict[str, str]) -> None:
    """Objective-C reads its variable only as a program starts, so setting it in this one would be too late."""
    if missing := {name: value for name, value in defaults.items() if not os.environ.get(name)}:
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | missing)


def use_local_database(*, migrate: bool) -> None:
    import django
    from django.utils.translation import gettext as _

    django.setup()
    path = settings.DATABASES["default"]["NAME"]
    print(_("DATABASE_URL is not set: using SQLite at %(path)s") % {"path": path}, file=sys.stderr)
    if migrate:
        call_command("migrate", verbosity=0)
