"""Waiting for something to become true."""

import os
import time
from collections.abc import Callable

# Seconds. It is only ever reached on failure, so it can allow for a very busy machine.
DEADLINE = float(os.environ.get("SANDBOX_DEADLINE", 60))


def eventually[T](check: Callable[[], T | None], what: str = "", timeout: float = DEADLINE) -> T:
    """Returns check's first true result. A failed assertion or a missing key in it means "not yet"."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = 0.01
    while True:
        cause = None
        try:
            if result := check():
                return result
        except (AssertionError, LookupError) as error:
            cause = error
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout:g} s for {what or 'a condition'}") from cause
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)


def consistently(check: Callable[[], object], what: str = "", seconds: float = 1.0) -> None:
    """Fails if check is false at any look during the given time: the way to show that something does not happen."""
    __tracebackhide__ = True
    deadline = time.monotonic() + seconds
    while check():
        if time.monotonic() > deadline:
            return
        time.sleep(0.05)
    raise AssertionError(f"stopped being true: {what or 'a condition'}")
