"""A pytest plug-in that fails each test during which Heddle reports an error.

The launcher puts this folder on PYTHONPATH, where pytest finds it. The driver writes its next error
to a file whenever that file is missing, and the plug-in takes the file away after each phase of a
test. It loads in every pytest under the launcher, so it keeps to Python 3.6.
"""

import atexit
import ctypes
import os
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any, Generator, Optional

import pytest

DRIVER = Path(__file__).resolve().parents[1] / "libheddle.so"
PATIENCE_SECONDS = 60  # a kernel may wait for something that a later test does

owner = os.getpid()
error_file = Path(tempfile.mkdtemp(prefix="heddle-pytest-"), "error")
os.environ["HEDDLE_NEXT_ERROR"] = str(error_file)


@atexit.register
def remove_folder() -> None:
    if os.getpid() == owner:  # and not a child that a test has forked
        shutil.rmtree(error_file.parent, ignore_errors=True)


def loaded_driver() -> Optional[ctypes.CDLL]:
    try:
        return ctypes.CDLL(str(DRIVER), os.RTLD_NOLOAD)
    except OSError:
        return None


def take_error() -> Optional[str]:
    """A test need not have waited for the kernels that it has enqueued."""
    driver, deadline = loaded_driver(), time.monotonic() + PATIENCE_SECONDS
    while driver and driver.heddle_is_busy() and time.monotonic() < deadline:
        time.sleep(0.001)
    if not error_file.exists():
        return None
    text = error_file.read_text(encoding="utf-8", errors="replace").rstrip()
    error_file.unlink()
    return text or "heddle: an error was reported"


def pytest_configure() -> None:
    """The driver reads its variables once, and another plug-in may have loaded it."""
    driver = loaded_driver()
    if driver:
        driver.heddle_set_next_error(os.fsencode(error_file))


def pytest_collection_finish() -> None:
    """What goes wrong as modules are imported is no test's doing. It still fails the launcher."""
    take_error()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport() -> Generator[None, Any, None]:
    report = (yield).get_result()
    error = take_error()
    if not error:
        return
    if report.failed:
        report.sections.append(("Heddle", error))
    else:
        report.outcome, report.longrepr = "failed", error
        vars(report).pop("wasxfail", None)
