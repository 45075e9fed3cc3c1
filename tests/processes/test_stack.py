import subprocess
import sys

import psutil
import pytest

from tests.stack import Stack


def test_a_stack_that_cannot_migrate_leaves_nothing_running():
    before = set(psutil.Process().children())
    with pytest.raises(subprocess.CalledProcessError, match="migrate"):
        Stack(program=[sys.executable, "-c", "raise SystemExit(1)"])
    assert set(psutil.Process().children()) <= before
