"""A ROSAControlPlane written to the older schema still works."""

import json

from harness import ACCOUNT, identity, secret
from harness.clusters import new_control_plane, only_cluster, wait_ready


def assert_fits(value, schema, path="spec"):
    if isinstance(value, dict) and "properties" in schema:
        assert set(schema.get("required", [])) <= value.keys() <= schema["properties"].keys(), path
        for name, member in value.items():
            assert_fits(member, schema["properties"][name], f"{path}.{name}")
    elif isinstance(value, list):
        for item in value:
            assert_fits(item, schema["items"], f"{path}[]")


def test_a_manifest_with_every_older_field_gives_a_cluster(shared, kube, operator, ocm, davit, write_manifests):
    schema = json.loads((shared / "upstream/rosa/rosacontrolplane-older.schema.json").read_text())["properties"]
    issuer = {"issuerURL": "https://login.example.test", "audiences": ["console"]}
    wanted = new_control_plane(
        ocm,
        additionalTags={"team": "platform"},
        auditLogRoleARN=f"arn:aws:iam::{ACCOUNT}:role/audit",
        billingAccount=ACCOUNT,
        controlPlaneEndpoint={"host": "", "port": 0},
        credentialsSecretRef={"name": "ocm"},
        defaultMachinePoolSpec={"instanceType": "m5.2xlarge", "autoscaling": {"minReplicas": 2, "maxReplicas": 3}},
        domainPrefix="older",
        enableExternalAuthProviders=True,
        endpointAccess="Public",
        etcdEncryptionKMSARN=f"arn:aws:kms:us-east-1:{ACCOUNT}:key/12345678-1234-1234-1234-123456789abc",
        externalAuthProviders=[{"name": "login", "issuer": issuer}],
        identityRef={"kind": "AWSClusterControllerIdentity", "name": "default"},
        network={"machineCIDR": "10.0.0.0/16"},
        provisionShardID="shard",
    )
    assert wanted["spec"].keys() == schema["spec"]["properties"].keys()
    assert_fits(wanted["spec"], schema["spec"])
    davit("validate", "-f", write_manifests(wanted))

    kube.apply_all([identity("Controller", "default"), secret("ocm", ocmToken=ocm.sso.offline_token()), wanted])
    operator()
    ready = wait_ready(kube)
    cluster = only_cluster(ocm)
    assert schema["status"]["properties"].keys() - ready["status"].keys() == {"failureMessage"}
    assert cluster["version"]["id"] == "openshift-v4.19.0" and cluster["etcd_encryption"] and not cluster["fips"]
    assert ready["spec"]["controlPlaneEndpoint"]["host"] in cluster["api"]["url"]
    assert ready["spec"]["controlPlaneEndpoint"]["port"] == 443
