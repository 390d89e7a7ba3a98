"""A program under measurement, and the printing of figures."""

import os
import re
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from sandbox import SandboxError
from sandbox.davit import binary
from sandbox.process import spawn, stop, tail
from sandbox.world import Sandbox

type Figures = Mapping[str, float]  # By column title.

ALL_CONTROLLERS = ("--controllers", "rosa,operator-groups,cloud-config,gcp-ccm")


def davit_run(*flags: str) -> list[str]:
    return [binary(), "run", *flags]


class Program:
    """Runs in the sandbox until its `with` block ends."""

    def __init__(self, sandbox: Sandbox, command: Sequence[str]) -> None:
        self._log = sandbox.directory / "program.log"
        self._process = spawn(command, self._log, sandbox.environment())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        stop(self._process)

    def check_alive(self) -> None:
        if self._process.poll() is not None:
            raise SandboxError(f"the program under measurement ended:\n{tail(self._log)}")

    def cpu_seconds(self) -> float:
        fields = self._read("stat").rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")  # utime and stime

    def mib(self, field: str) -> float:
        """VmRSS now, VmHWM at its peak, or RssAnon for what is not a mapped file."""
        return int(re.findall(rf"{field}:\s*(\d+)", self._read("status"))[0]) / 1024

    def _read(self, file: str) -> str:
        self.check_alive()
        return Path(f"/proc/{self._process.pid}/{file}").read_text()


def print_table(title: str, cases: Mapping[str, Sequence[Figures]]) -> None:
    """One row for each case, summing up its runs."""
    columns = list(dict.fromkeys(column for runs in cases.values() for column in runs[0]))
    print(f"\n| {title} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for case, runs in cases.items():
        cells = (_summary([run[column] for run in runs]) if column in runs[0] else "" for column in columns)
        print(f"| {case} | {' | '.join(cells)} |", flush=True)


def _summary(values: list[float]) -> str:
    low, median, high = (
        f"{value:.0f}" if value >= 100 else f"{value:.3g}"
        for value in (min(values), statistics.median(values), max(values))
    )
    return median if low == high else f"{median} ({low} to {high})"
