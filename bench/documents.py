"""`davit validate` and `davit render`, from launch to exit, on one file with an even mix of kinds."""

import itertools
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import yaml

from bench import Options
from bench.measure import Figures, print_table
from sandbox import Json, SandboxError
from sandbox.davit import binary
from sandbox.hosted import Hosted
from sandbox.manifests import control_plane, machine_pool, role_config
from sandbox.operator_groups import group
from sandbox.world import Sandbox

DOCUMENTS = 10_000


def run(options: Options) -> None:
    cases = {}
    with Sandbox() as sandbox:
        file = sandbox.directory / "fleet.yaml"
        for count in [1, *(round(size * DOCUMENTS) for size in options.sizes)]:
            file.write_text(yaml.dump_all(itertools.islice(_documents(), count), Dumper=yaml.CSafeDumper))
            for command in ("validate", "render"):
                cases[f"{count:,}, {command}"] = [_measure(sandbox, command, file) for _ in range(options.runs)]
    print_table("Documents", cases)


def _documents() -> Iterator[Json]:
    for index in itertools.count():
        name, hosted = f"c{index}", Hosted(name=f"h{index}")
        yield group(namespace=name, targetNamespaces=[name])
        yield hosted.cluster()
        yield hosted.control_plane()
        yield role_config(name, f"p{index % 4096:03x}")
        yield control_plane(name, name)
        yield machine_pool(name, name)


def _measure(sandbox: Sandbox, command: str, file: Path) -> Figures:
    # The peak memory that the kernel reports for a child of ours would start at our own, so `time` stands between.
    arguments = ["time", "--format", "%M", binary(), command, "-f", str(file)]
    environment = sandbox.environment(cluster=False)
    start = time.monotonic()
    done = subprocess.run(arguments, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    seconds = time.monotonic() - start
    if done.returncode != 0:
        raise SandboxError(f"davit {command} failed: {done.stderr[:500]}")
    return {"Milliseconds": 1000 * seconds, "Peak RSS, MiB": int(done.stderr.split()[-1]) / 1024}
