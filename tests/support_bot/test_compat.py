import subprocess
import sys
from pkgutil import resolve_name

import pytest

from support_bot.compat import MOVED


@pytest.mark.parametrize("old", MOVED)
def test_an_old_name_is_the_very_thing_that_has_the_new_one(old):
    assert resolve_name(old) is resolve_name(MOVED[old])


def test_an_old_module_can_be_a_programs_first_import():
    subprocess.run([sys.executable, "-c", "from config.database import release_connection"], check=True)


def test_a_name_that_never_existed_is_still_missing():
    with pytest.raises(ImportError):
        from support_bot.broker import nothing  # noqa: F401
