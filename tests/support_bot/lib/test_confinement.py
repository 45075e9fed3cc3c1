import os
import re
import signal
import sys
from functools import partial

import pytest

from support_bot.lib.confinement import TooCostly, confined


def run(function, *arguments):
    return confined(partial(function, *arguments), seconds=1, megabytes=50)


def test_the_result_or_the_error_comes_back():
    assert run(int, "12") == 12
    with pytest.raises(ValueError, match="twelve"):
        run(int, "twelve")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux caps memory.")
def test_memory_is_capped():
    with pytest.raises(TooCostly):
        run(bytes, 60 * 2**20)


def test_processor_time_is_capped():
    with pytest.raises(TooCostly) as raised:
        run(re.fullmatch, "(a+)+b", "a" * 60)
    assert raised.value.__context__ is None, "The clock ended it."


def test_a_crash_ends_only_that_process():
    with pytest.raises(TooCostly):
        run(os.abort)


def test_a_deploy_does_not_make_sound_work_look_costly():
    assert run(signal.raise_signal, signal.SIGTERM) is None
