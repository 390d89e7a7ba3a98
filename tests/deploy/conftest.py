"""These tests are of what is in deploy/: the chart, its admission policies, and the IAM policies."""

from harness.fixtures import *  # noqa: F403
