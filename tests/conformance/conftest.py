"""These tests compare davit with upstream's own files and recorded results, which are kept in ../shared."""

import pytest

from harness.fixtures import *  # noqa: F403
from sandbox import UPSTREAM


@pytest.fixture(scope="session")
def shared():
    """The folder that holds upstream/ and cases/."""
    if not UPSTREAM.is_dir():
        pytest.fail(f"the conformance tests need {UPSTREAM.parent}", pytrace=False)
    return UPSTREAM.parent
