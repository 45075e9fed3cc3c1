import pytest
from django.core.management import CommandError, call_command


def test_the_demo_does_not_start_on_settings_that_were_not_switched_for_it():
    with pytest.raises(CommandError, match="command line"):
        call_command("demo", port=-1)
