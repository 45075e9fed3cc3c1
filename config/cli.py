"""The entry point of both `manage.py` and `support-bot`."""

import gc
import io
import os
import sys
import tomllib
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command, execute_from_command_line
from django.db import DatabaseError
from django.utils.translation import gettext as _

# These prepare the database themselves, insist on Postgres, or use none.
NO_FALLBACK = {"demo", "evaluate", "serve", "worker", "help", "--help", "makemessages", "spectacular"}
NO_TABLES_NEEDED = {"migrate", "makemigrations", "showmigrations", "check"}
NO_STORED_SETTINGS = {"demo", "evaluate", "help", "--help", "makemessages", "spectacular", "collectstatic"}
REPORTS_ON_THE_DATABASE = {"serve", "worker", "doctor", "dbshell", *NO_TABLES_NEEDED}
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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # An export is UTF-8, also where the system's encoding is not.
    if command in ("--version", "version"):
        print(installed_version())
        return
    try:
        load_code(command)
        if command not in NO_FALLBACK and not os.environ.get("DATABASE_URL") and uses_sqlite():
            use_local_database(migrate=command not in NO_TABLES_NEEDED)
        if command not in NO_STORED_SETTINGS:
            load_stored_settings(or_fail=command not in REPORTS_ON_THE_DATABASE)
        execute_from_command_line()
    except ImproperlyConfigured as error:
        if "--traceback" in sys.argv:
            raise
        sys.exit(str(error))


def installed_version() -> str:
    package = Path(__file__).parent
    if (package / "templates").is_dir():  # Only a wheel has them there. A checkout is not installed.
        return version("support-bot")
    return tomllib.loads((package.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]


def load_code(command: str) -> None:
    """Code is never garbage, and searching it again and again would take a quarter of a command's start."""
    gc.disable()
    load_settings(command)
    django.setup()
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()


def load_settings(command: str) -> None:
    """The shop's own module, if it names one. `demo` and `evaluate` lay their settings over it."""
    module = os.environ["DJANGO_SETTINGS_MODULE"] = os.environ.get("DJANGO_SETTINGS_MODULE") or "config.settings"
    if command == "evaluate":
        # By the environment, as the processes that run the trials read the settings anew.
        os.environ.update(SUPPORT_BASE_SETTINGS=module, DJANGO_SETTINGS_MODULE="config.evaluation_settings")
    try:
        import_module(os.environ["DJANGO_SETTINGS_MODULE"])
    except ImportError as error:
        raise ImproperlyConfigured(f"DJANGO_SETTINGS_MODULE: {module}: {error}") from error
    if command == "demo":
        import_module("config.demo_settings").switch_to_demo()


def uses_sqlite() -> bool:
    """A shop's own settings may name a database, which must not be migrated unasked."""
    return settings.DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3"


def restart_with(defaults: dict[str, str]) -> None:
    """Objective-C reads its variable only as a program starts, so setting it in this one would be too late."""
    missing = {name: value for name, value in defaults.items() if not os.environ.get(name)}
    if missing:
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | missing)


def use_local_database(*, migrate: bool) -> None:
    path = settings.DATABASES["default"]["NAME"]
    print(_("DATABASE_URL is not set: using SQLite at %(path)s") % {"path": path}, file=sys.stderr)
    if migrate and not import_module("support_bot.ops.schema").is_migrated():
        call_command("migrate", verbosity=0)


def load_stored_settings(*, or_fail: bool) -> None:
    """Before the command's system checks, since a setting in the environment may need one that is stored."""
    try:
        import_module("support_bot.ops.following").catch_up()
    except DatabaseError as error:
        if or_fail:
            advice = _("Check DATABASE_URL, and run the migrate command.")
            raise ImproperlyConfigured(f"{str(error).splitlines()[0]}\n{advice}") from error
