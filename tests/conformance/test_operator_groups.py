"""davit makes of three OperatorGroups what OLM was recorded making of them, on OLM's own CRDs."""

import pytest
import yaml

from harness import consistently, eventually, read_manifests
from harness.groups import start_olm, wait_for_targets
from sandbox import definitions
from sandbox.operator_groups import UID_LABEL, group

CRDS = ("operatorgroups.operators.coreos.com", "clusterserviceversions.operators.coreos.com")
COMPARED = ("name", "namespace", "labels", "annotations", "ownerReferences", "finalizers")


@pytest.fixture(scope="module", autouse=True)
def olm_crds(sandbox, shared):
    def replace(crds):
        for name in CRDS:
            path = f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{name}"
            patch = [{"op": "replace", "path": "/spec", "value": crds[name]["spec"]}]
            sandbox.kubernetes.api.request("PATCH", path, patch, "application/json-patch+json")

    replace(definitions.upstream())
    yield
    replace(definitions.selected())


@pytest.fixture
def case(shared):
    return shared / "cases/operator-groups"


def of_kind(objects, kind):
    return [each for each in objects if each["kind"] == kind]


def comparable(objects):
    """Without what differs from run to run. A label made from a group's UID gets the group's namespace instead."""
    homes = {each["metadata"]["uid"]: each["metadata"]["namespace"] for each in of_kind(objects, "OperatorGroup")}
    result = []
    for each in objects:
        metadata = {key: each["metadata"].get(key) for key in COMPARED}
        labels = metadata["labels"] or {}
        metadata["labels"] = {homes.get(key.removeprefix(UID_LABEL), key): value for key, value in labels.items()}
        kept = {key: each.get(key) for key in ("kind", "aggregationRule", "rules")} | {"metadata": metadata}
        if each["kind"] == "OperatorGroup":
            kept |= {"spec": each["spec"], "status": each["status"] | {"lastUpdated": None}}
        result.append(kept)
    return result


def live_state(kube, expected):
    names = [(each["kind"], each["metadata"]["name"], each["metadata"].get("namespace")) for each in expected]
    return [kube.get(*name) for name in names]


def test_the_operator_makes_what_olm_made(kube, run_groups, case):
    expected = read_manifests(case / "expected.yaml")
    kube.apply_all(read_manifests(case / "input.yaml"))
    run_groups()

    def agrees():
        assert comparable(live_state(kube, expected)) == comparable(expected)
        return True

    eventually(agrees, "OLM's result")
    assert len(kube.list("ClusterRole", labels="olm.managed")) == len(of_kind(expected, "ClusterRole"))


def test_render_prints_the_roles_that_olm_made(davit, case):
    rendered = of_kind(list(yaml.safe_load_all(davit("render", "-f", case / "input.yaml").stdout)), "ClusterRole")
    rendered.sort(key=lambda role: role["metadata"]["name"])
    assert comparable(rendered) == comparable(of_kind(read_manifests(case / "expected.yaml"), "ClusterRole"))


@pytest.mark.parametrize("olm_runs", [False, True])
def test_what_olm_made_costs_no_write(kube, run_groups, davit, audit, case, olm_runs):
    expected = read_manifests(case / "expected.yaml")
    kube.apply_all(read_manifests(case / "input.yaml"))
    recorded = (case / "expected.yaml").read_text()
    for each in of_kind(expected, "OperatorGroup"):
        name, namespace = each["metadata"]["name"], each["metadata"]["namespace"]
        status = each["status"] | {"namespaces": each["status"]["namespaces"][::-1]}  # OLM keeps no order.
        stored = kube.patch_status("OperatorGroup", name, status, namespace)
        recorded = recorded.replace(each["metadata"]["uid"], stored["metadata"]["uid"])
    for each in yaml.safe_load_all(recorded):
        if each["kind"] == "ClusterRole":
            kube.create(each, manager="olm")
        elif each["kind"] == "Namespace":
            kube.patch("Namespace", each["metadata"]["name"], each)
    if olm_runs:
        start_olm(kube)

    davit("plan", "--controllers", "operator-groups", "--detailed-exitcode")
    run_groups()
    kube.apply(group("probe"))
    wait_for_targets(kube, [""], "probe")
    consistently(lambda: all("probe" in write["objectRef"]["name"] for write in audit.writes()), "no other write")
