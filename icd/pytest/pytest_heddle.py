"""A pytest plug-in that fails each test during which Heddle reports an error.

The launcher puts this folder on PYTHONPATH, where pytest finds it. The driver writes its next error
to a file whenever that file is missing, and the plug-in takes the file away after each phase of a
test.
"""

import ctypes
import os
import tempfile
import time
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

DRIVER = Path(__file__).resolve().parents[1] / "libheddle.so"
PATIENCE_SECONDS = 60  # a kernel may wait for something that a later test does

# On import, since the driver reads its options once, and a conftest.py may load it.
folder = tempfile.TemporaryDirectory(prefix="heddle-pytest-")
error_file = Path(folder.name, "error")
os.environ["HEDDLE_NEXT_ERROR"] = str(error_file)


def wait_for_commands() -> None:
    """A test need not wait for the kernels that it has enqueued."""
    try:
        driver = ctypes.CDLL(str(DRIVER), os.RTLD_NOLOAD)
    except OSError:
        return
    deadline = time.monotonic() + PATIENCE_SECONDS
    while driver.heddle_is_busy() and time.monotonic() < deadline:
        time.sleep(0.001)


def take_error() -> str | None:
    wait_for_commands()
    if not error_file.exists():
        return None
    text = error_file.read_text(encoding="utf-8", errors="replace").rstrip()
    error_file.unlink()
    return text or "heddle: an error was reported"


def pytest_collection_finish() -> None:
    """What goes wrong as modules are imported is no test's doing. It still fails the launcher."""
    take_error()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport() -> Generator[None, Any, None]:
    report = (yield).get_result()
    if not (error := take_error()):
        return
    if report.failed:
        report.sections.append(("Heddle", error))
    else:
        report.outcome, report.longrepr = "failed", error
        vars(report).pop("wasxfail", None)
