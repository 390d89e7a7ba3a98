"""From sending an edit of the vSphere cloud config until the cloud controller manager's copy has it."""

import statistics
import time
from collections import defaultdict

from bench import Options, peers
from bench.measure import Figures, Program, davit_run, print_table
from bench.tally import Tally
from sandbox import ROOT, Json
from sandbox.kube import Kube, read_manifests
from sandbox.openshift import SOURCE, TARGET, OpenShift
from sandbox.world import Sandbox

EDITS = 20
PAUSE_SECONDS = 0.5  # For the writes that follow the output, and for a peer's client-side rate limit.


def run(options: Options) -> None:
    cases = defaultdict(list)
    with Sandbox() as sandbox:
        commands = {"davit": davit_run("--controllers", "cloud-config")}
        if path := options.peers.get("cloud-config-sync"):
            commands["cloud-config sync"] = peers.cloud_config_sync(sandbox, path)
        for _ in range(options.runs):
            for name, command in commands.items():
                cases[name].append(_measure(sandbox, command))
    print_table("Cloud config edit", cases)


def install_example(sandbox: Sandbox) -> OpenShift:
    cluster = OpenShift(Kube(sandbox.kubernetes.api))
    cluster.install(read_manifests(ROOT / "examples/cloud-config.yaml"))
    return cluster


def _measure(sandbox: Sandbox, command: list[str]) -> Figures:
    cluster = install_example(sandbox)
    source = cluster.text(SOURCE, "config")
    latencies = []
    with Program(sandbox, command) as program, Tally(cluster.kube, "ConfigMap", _edit_shown) as output:
        cluster.wait_until_healthy()
        time.sleep(4 * PAUSE_SECONDS)
        audit = sandbox.kubernetes.audit()
        for edit in range(1, EDITS + 1):
            start = time.monotonic()
            cluster.set_source(source.replace("vsphere-creds", f"edit-{edit}-creds"))
            output.wait_for(edit, program.check_alive)
            latencies.append(time.monotonic() - start)
            time.sleep(PAUSE_SECONDS)
    cluster.remove_outputs()
    return {"Median, ms": 1000 * statistics.median(latencies), "Writes for each": len(audit.writes()) / EDITS}


def _edit_shown(config_map: Json) -> int:
    is_target = (config_map["metadata"]["name"], config_map["metadata"]["namespace"]) == TARGET
    rest = config_map["data"]["cloud.conf"].partition("edit-")[2] if is_target else ""
    return int(rest.partition("-")[0] or 0)
