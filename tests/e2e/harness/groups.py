"""What the tests of OperatorGroups share."""

from functools import partial

import pytest

from sandbox.operator_groups import RBAC, UID_LABEL, binding, cluster_role, roles_of
from sandbox.wait import eventually


@pytest.fixture
def tidy_groups(kube):
    """Removes what davit made outside the test's namespaces, which later tests would take for drift."""
    yield
    for label in ("olm.managed", "olm.owner"):
        kube.api.request("DELETE", f"/apis/{RBAC}/v1/clusterroles?labelSelector={label}")
    kube.api.request("DELETE", f"/apis/{RBAC}/v1/clusterrolebindings?labelSelector=test")
    for namespace in kube.namespaces:
        if kube.find("Namespace", namespace):
            labels = {UID_LABEL + uid: None for uid in labelled_for(kube, namespace)}
            kube.patch("Namespace", namespace, {"metadata": {"labels": labels}})


@pytest.fixture
def run_groups(tidy_groups, operator):
    """Starts davit for the OperatorGroups of all namespaces."""
    return partial(operator, "--controllers", "operator-groups", namespace=None)


def kubeconfig_with(sandbox, kube, rights):
    """For an account with these rights and no others: verbs, by resources, each as a string of words."""
    name = f"{kube.namespace}-limited"
    rules = [{"apiGroups": ["*"], "resources": key.split(), "verbs": verbs.split()} for key, verbs in rights.items()]
    kube.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}})
    kube.apply(cluster_role(name, rules=rules))
    kube.apply(binding(name, name, f"system:serviceaccount:{kube.namespace}:{name}", "ClusterRoleBinding"))
    return sandbox.kubernetes.write_kubeconfig(name, sandbox.kubernetes.service_account_token(kube.namespace, name))


def labelled_for(kube, namespace):
    """The UIDs of the groups whose label the namespace has."""
    labels = kube.get("Namespace", namespace)["metadata"]["labels"]
    return {key.removeprefix(UID_LABEL) for key in labels if key.startswith(UID_LABEL)}


def wait_for_roles(kube, name="operators", namespace="", count=3):
    """The group's roles, by name: admin, edit and view in that order."""
    __tracebackhide__ = True
    eventually(lambda: len(roles_of(kube, name, namespace)) == count, f"{name} to have {count} roles")
    return roles_of(kube, name, namespace)


def wait_for_targets(kube, targets, name="operators", namespace=None):
    __tracebackhide__ = True

    def check():
        found = kube.get("OperatorGroup", name, namespace)
        assert sorted(found["status"].get("namespaces", [])) == sorted(targets)
        return found

    return eventually(check, f"{name} to target {targets}")


def start_olm(kube, image="registry.invalid/olm:v0.40.0"):
    """OLM's Deployment. There are no nodes, so nothing runs."""
    labels = {"app": "olm-operator"}
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "olm-operator", "image": image}]}}
    metadata = {"name": "olm-operator", "namespace": kube.create_namespace("olm")}
    spec = {"selector": {"matchLabels": labels}, "template": pod}
    kube.apply({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec})
