"""Reading a process's cost from /proc, and printing figures."""

import os
import re
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path

type Figures = Mapping[str, float]  # By column title.


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")  # utime and stime


def peak_rss_mib(pid: int) -> float:
    return _status_mib(pid, "VmHWM")


def rss_mib(pid: int) -> float:
    return _status_mib(pid, "VmRSS")


def _status_mib(pid: int, field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def print_table(title: str, cases: Mapping[str, Sequence[Figures]]) -> None:
    """One row for each case, summing up its runs."""
    columns = list(next(iter(cases.values()))[0])
    print(f"\n| {title} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for case, runs in cases.items():
        print(f"| {case} | {' | '.join(_summary([run[column] for run in runs]) for column in columns)} |", flush=True)


def _summary(values: list[float]) -> str:
    low, median, high = (
        f"{value:.0f}" if value >= 100 else f"{value:.3g}"
        for value in (min(values), statistics.median(values), max(values))
    )
    return median if low == high else f"{median} ({low} to {high})"
