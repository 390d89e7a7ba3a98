"""These tests keep the manual, the examples and deploy/monitoring true to the program."""

from harness.fixtures import *  # noqa: F403
