"""A small world on loopback for davit's demo, tests and benchmarks. See docs/sandbox.md."""

from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
UPSTREAM = ROOT.parent / "shared" / "upstream"

type Json = dict[str, Any]


class SandboxError(Exception):
    """A part of the sandbox cannot start or be used. The message is meant for a person."""
