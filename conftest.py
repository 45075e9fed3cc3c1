import gc
import os

import pytest


def pytest_configure() -> None:
    """At the default of 700 new objects, collecting garbage takes an eighth of the time."""
    gc.set_threshold(50_000)


def pytest_collection_finish() -> None:
    """What has been imported stays for good, so the garbage collector need not search it again and again."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def own_settings_for_commands() -> None:
    """pytest-django exports its settings module, and each command that a test starts would honour it."""
    os.environ.pop("DJANGO_SETTINGS_MODULE", None)
