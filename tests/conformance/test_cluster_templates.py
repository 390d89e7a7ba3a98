"""Upstream's cluster templates work with their variables filled in."""

import re

import pytest
import yaml

from harness.pools import POOL, at_once, own, pools_of, wait_for_nodes
from sandbox.aws import ACCOUNT, REGION
from sandbox.manifests import VERSION, identity, secret
from sandbox.ocm.sso import CLIENT_ID, CLIENT_SECRET


def filled_in(template, ocm):
    values = {
        "CLUSTER_NAME": "prod",
        "OPENSHIFT_VERSION": VERSION,
        "AWS_REGION": REGION,
        "AWS_ACCOUNT_ID": ACCOUNT,
        "AWS_AVAILABILITY_ZONE": f"{REGION}a",
        "ACCOUNT_ROLES_PREFIX": "acct",
        "OPERATOR_ROLES_PREFIX": "oper",
        "OIDC_CONFIG_ID": ocm.post("/oidc_configs", {"managed": True})["id"],
        "PUBLIC_SUBNET_ID": "subnet-0a1b2c3d4e5f60001",
        "PRIVATE_SUBNET_ID": "subnet-0a1b2c3d4e5f60002",
    }
    return list(filter(None, yaml.safe_load_all(re.sub(r"\$\{(\w+)[^}]*\}", lambda m: values[m[1]], template))))


@pytest.mark.parametrize("flavor", ["rosa", "rosa-machinepool", "rosa-role-config"])
def test_a_template_yields_a_cluster_whose_pools_all_have_objects(flavor, shared, kube, operator, ocm, iam):
    at_once(ocm)
    template = (shared / f"upstream/rosa/templates/cluster-template-{flavor}.yaml").read_text()
    kube.apply(identity("Controller", "default"))
    kube.apply(secret("rosa-creds-secret", ocmClientID=CLIENT_ID, ocmClientSecret=CLIENT_SECRET, ocmApiUrl=ocm.url))
    kube.apply_all(filled_in(template, ocm))
    plane = kube.get("Cluster", "prod")["spec"]["controlPlaneRef"]["name"]
    own(kube, "Cluster", "prod", "ROSACluster", "prod")
    own(kube, "Cluster", "prod", "ROSAControlPlane", plane)
    operator()

    kube.wait_for(POOL, "prod-workers", "Ready", "False", "WaitingForMachinePool")
    sizes = {each["metadata"]["name"]: each["spec"]["replicas"] for each in kube.list("MachinePool")}
    for name, size in sizes.items():
        own(kube, "MachinePool", name, POOL, name)
        wait_for_nodes(kube, name, size)
    assert sorted(sizes.values()) == sorted(each["replicas"] for each in pools_of(ocm).values())
    assert kube.get("ROSACluster", "prod")["status"]["ready"]
    assert kube.wait_for("ROSAControlPlane", plane, "Ready")["status"]["initialized"]
