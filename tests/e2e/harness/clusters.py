"""For tests of ROSAControlPlane."""

import yaml

from sandbox.kube import condition
from sandbox.manifests import control_plane, inline_roles

KIND = "ROSAControlPlane"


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
