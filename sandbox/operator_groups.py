"""Builders of OLM's objects and of RBAC, for the demo and the tests."""

from collections.abc import Iterable

from sandbox import Json
from sandbox.kube import Kube

RBAC = "rbac.authorization.k8s.io"
UID_LABEL = "olm.operatorgroup.uid/"


def group(name: str = "operators", annotations: Json | None = None, namespace: str = "", **spec: object) -> Json:
    metadata = {"name": name, "annotations": annotations or {}} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": "operators.coreos.com/v1", "kind": "OperatorGroup", "metadata": metadata, "spec": spec}


def owner_labels(namespace: str, name: str = "operators") -> dict[str, str]:
    return {"olm.owner": name, "olm.owner.namespace": namespace, "olm.owner.kind": "OperatorGroup"}


def roles_of(kube: Kube, name: str = "operators", namespace: str = "") -> dict[str, Json]:
    """The ClusterRoles that have a group's owner labels, by name."""
    labels = owner_labels(namespace or kube.namespace, name)
    roles = kube.list("ClusterRole", labels=",".join(f"{key}={value}" for key, value in labels.items()))
    return {role["metadata"]["name"]: role for role in roles}


def widget_crd(api_group: str) -> Json:
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    names = {"kind": "Widget", "plural": "widgets"}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"widgets.{api_group}"},
        "spec": {"group": api_group, "scope": "Namespaced", "names": names, "versions": [version]},
    }


def widget_csv(crd_groups: Iterable[str] = (), service_groups: Iterable[str] = (), name: str = "widgets.v1") -> Json:
    """A ClusterServiceVersion that owns the kind Widget in each of the API groups."""
    widget = {"kind": "Widget", "version": "v1"}
    spec = {
        "displayName": "Widgets",
        "install": {"strategy": "deployment"},
        "customresourcedefinitions": {"owned": [widget | {"name": f"widgets.{each}"} for each in crd_groups]},
        "apiservicedefinitions": {"owned": [widget | {"name": "widgets", "group": each} for each in service_groups]},
    }
    kind = "ClusterServiceVersion"
    return {"apiVersion": "operators.coreos.com/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def install(kube: Kube, csv: Json) -> None:
    """Leaves a CSV as an installer does when its operator is up."""
    kube.apply(csv)
    kube.patch_status(csv["kind"], csv["metadata"]["name"], {"phase": "Succeeded"})


def cluster_role(name: str, labels: dict[str, str] | None = None, **fields: object) -> Json:
    metadata = {"name": name, "labels": labels or {}}
    return {"apiVersion": f"{RBAC}/v1", "kind": "ClusterRole", "metadata": metadata, **fields}


def binding(name: str, role: str, user: str, kind: str = "RoleBinding") -> Json:
    return {
        "apiVersion": f"{RBAC}/v1",
        "kind": kind,
        "metadata": {"name": name},
        "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": role},
        "subjects": [{"apiGroup": RBAC, "kind": "User", "name": user}],
    }


def may_create_widgets(kube: Kube, user: str, api_group: str) -> bool:
    """Asks the API server what `kubectl auth can-i` asks."""
    action = {"namespace": kube.namespace, "verb": "create", "group": api_group, "resource": "widgets"}
    review = {"spec": {"user": user, "resourceAttributes": action}}
    answer = kube.api.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)
    return bool(answer["status"]["allowed"])
