"""The memory that the cloud-config controller keeps at rest."""

import time

from bench.measure import Figures, peak_rss_mib, print_table, rss_mib
from sandbox import ROOT
from sandbox.davit import Operator
from sandbox.kube import Kube, read_manifests
from sandbox.openshift import MANAGED, OpenShift, config_map
from sandbox.world import Sandbox

BYSTANDERS = 200
BYSTANDER_BYTES = 50_000
REST_SECONDS = 5


def run(sandbox: Sandbox, runs: int) -> None:
    cluster = OpenShift(Kube(sandbox.kubernetes.api))
    cluster.install(read_manifests(ROOT / "examples/cloud-config.yaml"))
    cases = {"The example": [_at_rest(sandbox, cluster) for _ in range(runs)]}
    cluster.install(config_map((f"other-{n}", MANAGED[1]), {"text": "x" * BYSTANDER_BYTES}) for n in range(BYSTANDERS))
    cases[f"With {BYSTANDERS} other ConfigMaps"] = [_at_rest(sandbox, cluster) for _ in range(runs)]
    cluster.kube.clean_up()
    print_table("Cloud config", cases)


def _at_rest(sandbox: Sandbox, cluster: OpenShift) -> Figures:
    log = sandbox.directory / "cloud-config.log"
    with Operator(["--controllers", "cloud-config"], sandbox.environment(), log) as operator:
        cluster.wait_until_healthy()
        time.sleep(REST_SECONDS)
        figures = {
            "RSS at rest, MiB": rss_mib(operator.process.pid),
            "Peak RSS, MiB": peak_rss_mib(operator.process.pid),
        }
    cluster.remove_outputs()
    return figures
