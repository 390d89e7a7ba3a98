"""OperatorGroups from an operator's launch until every role, status and namespace label is there.

The bare client knows the answers, and only makes those writes, over 16 connections: it shows the API server's pace.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench import Options, peers, tenants
from bench.measure import Figures, Program, davit_run, print_table
from bench.tenants import CONNECTIONS, Tenant
from sandbox.kube import Api, Kube
from sandbox.operator_groups import UID_LABEL, cluster_role, owner_labels
from sandbox.world import Sandbox

GROUPS = 1000
AFTERMATH_SECONDS = 1  # Work that follows the last write counts too.


def run(options: Options) -> None:
    cases = defaultdict(list)
    with Sandbox() as sandbox:
        commands = {"bare client": [], "davit": davit_run("--controllers", "operator-groups")}
        if "olm" in options.peers:
            commands["olm"] = peers.olm(sandbox, options.peers["olm"])
        for count in (round(size * GROUPS) for size in sorted(options.sizes)):
            for _ in range(options.runs):
                for name, command in commands.items():
                    cases[f"{count:,}, {name}"].append(_measure(sandbox, count, command))
    print_table("OperatorGroups", cases)


def _measure(sandbox: Sandbox, count: int, command: list[str]) -> Figures:
    kube = Kube(sandbox.kubernetes.api)
    created = tenants.create(kube, count)
    audit = sandbox.kubernetes.audit()
    with tenants.watching(kube, created) as wait:
        start = time.monotonic()
        if command:
            with Program(sandbox, command) as program:
                wait(program.check_alive)
                figures = {"Seconds": time.monotonic() - start}
                time.sleep(AFTERMATH_SECONDS)
                figures |= {"CPU seconds": program.cpu_seconds(), "Peak RSS, MiB": program.mib("VmHWM")}
        else:
            _write_answers(sandbox.kubernetes.audited_api(), created)
            wait(lambda: None)
            figures = {"Seconds": time.monotonic() - start}
    figures["Writes"] = len(audit.writes())
    tenants.remove(kube)
    return figures


def _write_answers(api: Api, created: list[Tenant]) -> None:
    kube = Kube(api)
    writes: list[Callable[[], object]] = []
    labels: dict[str, dict[str, str]] = defaultdict(dict)
    for tenant in created:
        status = {"namespaces": tenant.targets, "lastUpdated": "2030-01-01T00:00:00Z"}
        writes.append(partial(kube.patch_status, "OperatorGroup", "operators", status, tenant.namespace))
        marks = owner_labels(tenant.namespace) | {"olm.managed": "true"}
        for level in ("admin", "edit", "view"):
            writes.append(partial(kube.create, cluster_role(f"olm.og.operators.{level}-{tenant.uid}", marks)))
        for target in filter(None, tenant.targets):
            labels[target][UID_LABEL + tenant.uid] = ""
    writes += [partial(kube.patch, "Namespace", name, {"metadata": {"labels": own}}) for name, own in labels.items()]
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        list(pool.map(lambda write: write(), writes))
