"""Namespaces with an OperatorGroup each.

Of every ten groups, eight target their own namespace, one selects all ten by label and one targets the whole cluster.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from bench.tally import Tally
from sandbox import Json
from sandbox.kube import Kube
from sandbox.operator_groups import RBAC, UID_LABEL, group

CONNECTIONS = 16


@dataclass(frozen=True)
class Tenant:
    namespace: str
    uid: str
    targets: list[str]


def create(kube: Kube, count: int) -> list[Tenant]:
    """`count` is rounded up to whole tens. The namespaces may be left from an earlier run."""
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        return list(pool.map(lambda index: _create_one(kube, index), range(count + -count % 10)))


def remove(kube: Kube) -> None:
    kube.clean_up()
    kube.api.request("DELETE", f"/apis/{RBAC}/v1/clusterroles?labelSelector=olm.owner.kind%3DOperatorGroup")


@contextmanager
def watching(kube: Kube, tenants: list[Tenant]) -> Iterator[Callable[[Callable[[], None]], None]]:
    """Gives a function that returns once every role, status and namespace label is there."""
    targets = {tenant.namespace: tenant.targets for tenant in tenants}

    def has_targets(found: Json) -> bool:
        return sorted(found.get("status", {}).get("namespaces", [])) == targets.get(found["metadata"]["namespace"])

    with (
        Tally(kube, "ClusterRole", lambda role: role["metadata"]["name"].startswith("olm.og.")) as roles,
        Tally(kube, "OperatorGroup", has_targets) as statuses,
        Tally(kube, "Namespace", lambda namespace: len(_group_labels(namespace))) as labels,
    ):

        def wait(check: Callable[[], None]) -> None:
            roles.wait_for(3 * len(tenants), check)
            statuses.wait_for(len(tenants), check)
            labels.wait_for(sum(target != "" for tenant in tenants for target in tenant.targets), check)

        yield wait


def _name(index: int) -> str:
    return f"tenant-{index:05}"


def _create_one(kube: Kube, index: int) -> Tenant:
    name, team = _name(index), {"team": f"team-{index // 10}"}
    namespace = kube.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": team}})
    if stale := _group_labels(namespace):
        kube.patch("Namespace", name, {"metadata": {"labels": dict.fromkeys(stale)}})
    shapes: dict[int, tuple[Json, list[str]]] = {
        8: ({"selector": {"matchLabels": team}}, [_name(other) for other in range(index - 8, index + 2)]),
        9: ({}, [""]),
    }
    spec, targets = shapes.get(index % 10, ({"targetNamespaces": [name]}, [name]))
    return Tenant(name, kube.create(group(namespace=name, **spec))["metadata"]["uid"], targets)


def _group_labels(namespace: Json) -> list[str]:
    return [key for key in namespace["metadata"]["labels"] if key.startswith(UID_LABEL)]
