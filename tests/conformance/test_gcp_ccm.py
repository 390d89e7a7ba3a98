"""The cloud controller manager against HyperShift's rendered fixtures, and on HyperShift's own CRDs."""

import json

import pytest
import yaml

from harness import ApiError, eventually, manifest, read_manifests
from sandbox import definitions
from sandbox.gcp import PROJECT, PROJECT_NUMBER
from sandbox.hosted import API_VERSION, EXAMPLE, MANAGE_IAM, MANAGER, Hosted
from sandbox.kube import Kube

ABSENT = object()
IMAGES = ("--gcp-ccm-image", f"{MANAGER}:1", "--token-minter-image", "token-minter:1")
POD = "spec.template.spec"
PROBE = {"httpGet": {"scheme": "HTTPS", "port": 10258, "path": "/healthz"}, "periodSeconds": 10, "timeoutSeconds": 5}
CONFIG = (
    '[Global]\nproject-id = my-project\nnetwork-name = my-network\nnode-tags = {}\nmultizone = true\ntoken-url = "nil"'
)
OUR_CONFIG = CONFIG.format("infra-worker") + "\nlocal-zone = us-central1-a"


def fnv1a(text):
    value = 0x811C9DC5
    for byte in text.encode():
        value = (value ^ byte) * 0x01000193 % 2**32
    return f"{value:08x}"


# Every way in which davit's objects differ from the fixtures: a path, davit's value, and why.
MARKED = [
    ("metadata.annotations.davit.dev/owner", "default/hcp-namespace/hcp", "davit deletes only what it marked"),
    ("metadata.resourceVersion", ABSENT, "render stores nothing"),
]
OWNED = [
    *MARKED,
    ("metadata.annotations.hypershift.openshift.io/desired-state-hash", ABSENT, "it is how HyperShift's are told"),
    ("metadata.ownerReferences", ABSENT, "a file has no UID; the operator's are compared below"),
]
DIFFERENCES = {
    "ConfigMap": [*OWNED, ("data.cloud.conf", OUR_CONFIG, "an empty infra id is refused, and the zone is given")],
    "ControlPlaneComponent": [*MARKED, ("status", ABSENT, "only the operator writes it; it is compared below")],
    "Deployment": [
        *OWNED,
        ("status", ABSENT, "render stores nothing"),
        (
            "spec.template.metadata.annotations.component.hypershift.openshift.io/config-hash",
            fnv1a(OUR_CONFIG),
            "the same hash, of the other config",
        ),
        (f"{POD}.securityContext.seccompProfile.type", "RuntimeDefault", "Pod Security restricted"),
        (f"{POD}.initContainers.0.securityContext.readOnlyRootFilesystem", True, "every root is read-only"),
        (f"{POD}.containers.0.readinessProbe", PROBE | {"failureThreshold": 3}, "available must mean healthy"),
        (f"{POD}.containers.0.livenessProbe", PROBE | {"failureThreshold": 12}, "a hung manager is restarted"),
        (f"{POD}.containers.0.image", f"{MANAGER}:1", "an unresolved image key is an error"),
        (f"{POD}.initContainers.0.image", "token-minter:1", "an unresolved image key is an error"),
    ],
}


def leaves(value, path=""):
    if not value or not isinstance(value, dict | list):
        return {} if value is ABSENT else {path: value}
    children = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, child in children for at, leaf in leaves(child, f"{path}.{key}".lstrip(".")).items()}


@pytest.fixture(scope="module")
def fixtures(shared):
    files = (shared / "upstream/hypershift/fixtures").glob("*.yaml")
    return {each["kind"]: each for file in files for each in read_manifests(file)}


@pytest.fixture
def hypershift_crds(sandbox, shared):
    """HyperShift's CRDs in place of the slim ones, for one test."""
    kube = Kube(sandbox.kubernetes.api)
    names = [name for name in sandbox.kubernetes.crds if name.endswith(".hypershift.openshift.io")]
    definitions.install(kube, [definitions.upstream()[name] for name in names])

    def refuses(kind):
        try:
            kube.apply(manifest(API_VERSION, kind, "empty", spec={}), dry_run=True)
        except ApiError as error:
            return error.status == 422
        return False

    eventually(lambda: refuses("HostedCluster") and refuses("HostedControlPlane"), "the new schemas")
    yield
    definitions.install(kube, [sandbox.kubernetes.crds[name] for name in names])


def test_the_fixtures_hash_is_the_one_that_is_expected_of_davit(fixtures):
    annotations = fixtures["Deployment"]["spec"]["template"]["metadata"]["annotations"]
    assert fixtures["ConfigMap"]["data"]["cloud.conf"] == CONFIG.format("-worker")
    assert annotations["component.hypershift.openshift.io/config-hash"] == fnv1a(CONFIG.format("-worker"))


@pytest.mark.parametrize("kind", sorted(DIFFERENCES))
def test_render_equals_the_fixture_but_for_the_listed_differences(davit, write_manifests, fixtures, kind):
    gcp = {"project": "my-project", "region": "us-central1", "networkConfig": {"network": {"name": "my-network"}}}
    spec = {
        "infraID": "infra",
        "releaseImage": "quay.io/openshift-release-dev/ocp-release:4.16.10-x86_64",
        "controllerAvailabilityPolicy": "SingleReplica",  # HighlyAvailable has two replicas, where HyperShift has one.
        "platform": {"type": "GCP", "gcp": gcp},
    }
    path = write_manifests(
        manifest(API_VERSION, "HostedControlPlane", "hcp", {"namespace": "hcp-namespace"}, spec=spec)
    )
    items = json.loads(davit("render", "-f", path, "-o", "json", *IMAGES).stdout)["items"]
    (ours,) = (each for each in items if each["kind"] == kind)

    expected = leaves(fixtures[kind])
    for at, value, why in DIFFERENCES[kind]:
        theirs = {each: expected.pop(each) for each in list(expected) if f"{each}.".startswith(f"{at}.")}
        assert theirs != leaves(value, at), f"{at} is no difference: {why}"
        expected |= leaves(value, at)
    assert leaves(ours) == expected


def test_the_operator_runs_the_sample_cluster_on_hypershifts_crds(hypershift_crds, kube, gcp_ccm, shared, fixtures):
    heron = Hosted("clusters", "heron")
    (cluster,), (plane,) = (
        read_manifests(shared / f"cases/gcp/{name}.yaml") for name in ("hostedcluster", "hostedcontrolplane")
    )
    cluster["metadata"]["annotations"] = {MANAGE_IAM: "true"}
    plane["spec"]["controllerAvailabilityPolicy"] = "SingleReplica"
    kube.create_namespace(heron.namespace)
    heron.create_home(kube)
    heron.start_api_server(kube)
    _, stored = kube.apply_all([cluster, plane])
    gcp_ccm(*IMAGES)

    for type in ("ValidGCPWorkloadIdentity", "ValidGCPCredentials", "GCPIAMReady"):
        kube.wait_for("HostedCluster", "heron", type, namespace=heron.namespace)
    kube.wait_for("HostedControlPlane", "heron", "ReconciliationActive", namespace=heron.home)
    component = kube.wait_for(
        "ControlPlaneComponent", MANAGER, "RolloutComplete", "False", "WaitingForRolloutComplete", heron.home
    )
    for each in component["status"]["conditions"]:
        each["lastTransitionTime"] = None
    assert component["status"] == fixtures["ControlPlaneComponent"]["status"] | {"observedGeneration": 1}
    assert "ownerReferences" not in component["metadata"]
    for kind in ("ConfigMap", "Deployment"):
        (theirs,) = fixtures[kind]["metadata"]["ownerReferences"]
        ours = kube.get(kind, fixtures[kind]["metadata"]["name"], heron.home)["metadata"]["ownerReferences"]
        assert ours == [theirs | {"name": "heron", "uid": stored["metadata"]["uid"]}]


def test_hypershifts_crds_accept_the_example_and_what_init_prints(hypershift_crds, davit, kube):
    printed = davit(
        *("init", "gcp", "--infra-id", "egret-4f7c", "--project", PROJECT, "--region", "us-east1", "--network", "vpc"),
        *("--private-service-connect-subnet", "psc", "--workload-identity-project-number", PROJECT_NUMBER),
        *("--base-domain", "example.com", "--service-account-signing-key-path", "key.pem"),
    ).stdout
    for each in [yaml.safe_load(printed), *read_manifests(EXAMPLE)]:
        if each["kind"] != "Namespace":
            each["metadata"]["namespace"] = kube.namespace
            assert kube.apply(each, dry_run=True)["spec"]["platform"]["gcp"]["project"] == PROJECT
