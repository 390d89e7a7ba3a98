"""OperatorGroups from davit's launch until every role, status and namespace label is there.

Of every ten groups, eight target their own namespace, one selects all ten by label and one targets the whole cluster.
Each run has a new `davit run` with default settings, and groups that nothing has touched.
"""

import time
from concurrent.futures import ThreadPoolExecutor

from bench.measure import Figures, cpu_seconds, peak_rss_mib, print_table
from sandbox import Json
from sandbox.davit import Operator
from sandbox.kube import Kube
from sandbox.operator_groups import RBAC, UID_LABEL, group
from sandbox.wait import eventually
from sandbox.world import Sandbox

TIMEOUT = 300


def run(sandbox: Sandbox, runs: int) -> None:
    print_table("OperatorGroups", {"1,000": [measure(sandbox, 1000) for _ in range(runs)]})


def measure(sandbox: Sandbox, count: int) -> Figures:
    kube = Kube(sandbox.kubernetes.api)
    with ThreadPoolExecutor(8) as pool:
        label_count = sum(pool.map(lambda index: _create_tenant(kube, index), range(count)))
    audit = sandbox.kubernetes.audit()
    start = time.monotonic()
    with Operator(
        ["--controllers", "operator-groups"], sandbox.environment(), sandbox.directory / "davit.log"
    ) as davit:
        # Listing everything takes CPU time from what is measured, so that waits until the end is near.
        eventually(lambda: len(audit.writes()) >= 5 * count, "the writes", TIMEOUT)
        eventually(lambda: _count_labels(kube) == label_count, "the labels", TIMEOUT)
        figures = {
            "Seconds": time.monotonic() - start,
            "Writes": len(audit.writes()),
            "CPU seconds": cpu_seconds(davit.process.pid),
            "Peak RSS, MiB": peak_rss_mib(davit.process.pid),
        }
        eventually(lambda: len(kube.list("ClusterRole", labels="olm.owner")) == 3 * count, "three roles for each")
    kube.clean_up()
    kube.api.request("DELETE", f"/apis/{RBAC}/v1/clusterroles?labelSelector=olm.owner")
    return figures


def _create_tenant(kube: Kube, index: int) -> int:
    """Makes a namespace without a group's label, and its group. Returns how many namespaces that should label."""
    name, team = f"tenant-{index:05}", {"team": f"team-{index // 10}"}
    kube.create_namespace(name, team)
    kube.patch("Namespace", name, {"metadata": {"labels": dict.fromkeys(_group_labels(kube.get("Namespace", name)))}})
    shapes: dict[int, tuple[Json, int]] = {8: ({"selector": {"matchLabels": team}}, 10), 9: ({}, 0)}
    spec, labelled = shapes.get(index % 10, ({"targetNamespaces": [name]}, 1))
    kube.create(group(namespace=name, **spec))
    return labelled


def _group_labels(namespace: Json) -> list[str]:
    return [key for key in namespace["metadata"]["labels"] if key.startswith(UID_LABEL)]


def _count_labels(kube: Kube) -> int:
    return sum(len(_group_labels(namespace)) for namespace in kube.list("Namespace"))
