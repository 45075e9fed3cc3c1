import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def own_settings_for_commands() -> None:
    """pytest-django exports its settings module, and each command that a test starts would honour it."""
    os.environ.pop("DJANGO_SETTINGS_MODULE", None)
