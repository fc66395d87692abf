"""What some tests need from the machine. On a user's machine they skip without it; in CI they fail."""

import json
import os
import shutil
import subprocess
import sysconfig
import time
from pathlib import Path

import pytest

CITEWALK = str(Path(sysconfig.get_path("scripts"), "citewalk"))
POSTGRESQL_MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")
PROJECT = Path(__file__).parents[2]


def require(is_present, what):
    if not is_present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def require_program(name):
    require(shutil.which(name), name)


def run_json(*arguments, prefix=(), **environment):
    """Run the installed command in a process of its own."""
    command = [*prefix, CITEWALK, *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, timeout=300)
    assert "Traceback" not in done.stderr
    return json.loads(done.stdout) | {"exit": done.returncode, "stderr": done.stderr}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the awaited condition never came"
        time.sleep(0.02)
    return result
