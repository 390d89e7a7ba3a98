"""Runs the benchmarks, and prints their results as Markdown. Use a release build on a quiet machine."""

import argparse
import os
import platform
from collections.abc import Callable
from pathlib import Path

from bench import cloud_config, operator_groups, roles
from sandbox.davit import binary
from sandbox.world import Sandbox, run_main

BENCHMARKS: list[Callable[[Sandbox, int], None]] = [
    roles.run,
    operator_groups.run,
    cloud_config.run,
]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 100), metavar="N", help="runs of each case")
    runs = parser.parse_args().runs
    size = Path(binary()).stat().st_size / 2**20
    print(f"{os.cpu_count()} {platform.machine()} cores, shared with the servers; load {os.getloadavg()[0]:.1f}.")
    print(f"bin/davit has {size:.1f} MiB. Each figure is the median of {runs} runs, with the range.", flush=True)
    with Sandbox() as sandbox:
        for benchmark in BENCHMARKS:
            benchmark(sandbox, runs)
    return 0


if __name__ == "__main__":
    run_main(main)
