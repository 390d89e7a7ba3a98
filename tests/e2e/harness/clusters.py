"""For tests of ROSAControlPlane."""

import yaml

from sandbox.aws import ACCOUNT
from sandbox.kube import condition
from sandbox.manifests import control_plane, inline_roles, manifest, secret

KIND = "ROSAControlPlane"
_ROLE = f"arn:aws:iam::{ACCOUNT}:role/extra"
# All that OCM can change in a running cluster.
EVERY_SETTING = {
    "auditLogRoleARN": _ROLE,
    "channel": "fast-4.19",
    "autoNode": {"mode": "Enabled", "roleARN": _ROLE},
    "clusterRegistryConfig": {
        "additionalTrustedCAs": {"registry.example.test": "PEM"},
        "allowedRegistriesForImport": [{"domainName": "import.example.test"}],
        "registrySources": {"blockedRegistries": ["bad.example.test"]},
    },
    "cloudWatchlogForwarder": {"cloudWatchLogRoleArn": _ROLE, "cloudWatchLogGroupName": "logs", "groupLogIDs": ["api"]},
    "s3LogForwarder": {"s3ConfigBucketName": "bucket", "applications": ["etcd"]},
}


def new_roles(ocm, **options):
    return inline_roles(ocm.post("/oidc_configs", {"managed": True})["id"], **options)


def new_control_plane(ocm, name="cluster", **spec):
    """With inline roles, which spares IAM, for a cluster that is ready as soon as anyone looks."""
    ocm.clusters.install_seconds = ocm.clusters.uninstall_seconds = 0
    return control_plane(name, new_roles(ocm), **spec)


def wait_ready(kube, name="cluster"):
    __tracebackhide__ = True
    return kube.wait_for(KIND, name, "Ready")


def wait_not_ready(kube, reason, name="cluster"):
    """Returns the message."""
    __tracebackhide__ = True
    return condition(kube.wait_for(KIND, name, "Ready", "False", reason), "Ready")["message"]


def only_cluster(ocm):
    (cluster,) = ocm.list("/clusters")
    return cluster


def token_in(kubeconfig):
    (user,) = yaml.safe_load(kubeconfig)["users"]
    return user["user"]["token"]


def assert_admin_login(ocm, kubeconfig):
    """The kubeconfig leads to its cluster, with a token that the cluster gave to one of its admins."""
    cluster_id, user = ocm.oauth.tokens[token_in(kubeconfig)]
    config = yaml.safe_load(kubeconfig)
    cluster = ocm.get(f"/clusters/{cluster_id}")
    assert config["clusters"] == [{"name": cluster["name"], "cluster": {"server": cluster["api"]["url"]}}]
    assert config["current-context"] == f"{cluster['name']}-capi-admin@{cluster['name']}"
    assert [each["id"] for each in ocm.list(f"/clusters/{cluster_id}/groups/cluster-admins/users")] == [user]


def actions(calls):
    return [call.action for call in calls]


def provider(name="sso"):
    """An entry of externalAuthProviders, which needs provider_inputs()."""
    client = {"componentName": "console", "componentNamespace": "openshift-console", "clientID": "web"}
    return {
        "name": name,
        "issuer": {
            "issuerURL": "https://sso.example.test",
            "audiences": ["web", "cli"],
            "issuerCertificateAuthority": {"name": "sso-ca"},
        },
        "oidcClients": [client | {"clientSecret": {"name": "sso-client"}, "extraScopes": ["email"]}],
        "claimMappings": {"username": {"claim": "email", "prefixPolicy": "NoPrefix"}, "groups": {"claim": "groups"}},
        "claimValidationRules": [{"type": "RequiredClaim", "requiredClaim": {"claim": "hd", "requiredValue": "x"}}],
    }


def provider_inputs(client_secret, ca="PEM"):
    authority = manifest("v1", "ConfigMap", "sso-ca", data={"ca-bundle.crt": ca})
    return [secret("sso-client", clientSecret=client_secret), authority]
