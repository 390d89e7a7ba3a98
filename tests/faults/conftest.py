"""These tests break things on purpose. By default they try a seeded sample; docs/reliability.md has the switches."""

import os
import random

import pytest

from harness.fixtures import *  # noqa: F403

SEED = os.environ.get("FAULT_SEED") or "1"
EVERYTHING = os.environ.get("FAULTS") == "all"


def pytest_report_header():
    return f"faults: {'everything' if EVERYTHING else 'a sample'}, FAULT_SEED={SEED}"


def pytest_itemcollected(item):
    if item.get_closest_marker("exhaustive") and not EVERYTHING:
        item.add_marker(pytest.mark.skip(reason="only 'make test-faults' runs this"))


@pytest.fixture
def everything():
    """True under `make test-faults`."""
    return EVERYTHING


@pytest.fixture
def rng(request):
    """Depends on the seed and the test's name alone, so a test draws the same when it is run by itself."""
    return random.Random(f"{SEED} {request.node.name}")


@pytest.fixture
def sample(rng):
    """sample(cases, count) gives that many of them, in their order; under `make test-faults`, all of them."""

    def choose(cases, count):
        cases = list(cases)
        if EVERYTHING or count >= len(cases):
            return cases
        return [cases[index] for index in sorted(rng.sample(range(len(cases)), count))]

    return choose
