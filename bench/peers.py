"""What the Go operators need to run in the sandbox. Each function sets that up, and returns the command."""

from collections.abc import Callable
from pathlib import Path

from sandbox import Json, definitions
from sandbox.kube import Kube
from sandbox.kubernetes import OPERATOR_NAMESPACE
from sandbox.manifests import INFRASTRUCTURE, identity, manifest, secret
from sandbox.openshift import RELEASE
from sandbox.world import Sandbox


def capa(sandbox: Sandbox, path: Path) -> list[str]:
    """Only its ROSA controllers are on, which is the least that it can cost."""
    kind = _any_shape(INFRASTRUCTURE, "ROSAOCMRoleConfig", "rosaocmroleconfigs", "Cluster")
    kube = Kube(sandbox.kubernetes.api, OPERATOR_NAMESPACE)
    definitions.install(kube, [kind])
    login = {"ocmToken": sandbox.ocm.sso.access_token(3600), "ocmApiUrl": sandbox.ocm.url}
    kube.apply_all([secret("rosa-creds-secret", None, **login), identity("Controller", "default")])
    # It will not start without a certificate for its webhooks, although none is registered here.
    certificates = sandbox.directory / "capa"
    certificates.mkdir(exist_ok=True)
    pair = sandbox.kubernetes.authority.issue("capa", ["127.0.0.1"])
    (certificates / "tls.crt").write_bytes(pair.certificate.read_bytes())
    (certificates / "tls.key").write_bytes(pair.key.read_bytes())
    return [
        str(path),
        "--feature-gates=ROSA=true,EKS=false,MachinePool=false,AutoControllerIdentityCreator=false",
        "--disable-controllers=unmanaged",
        f"--webhook-cert-dir={certificates}",
        "--diagnostics-address=0",
        "--health-addr=0",
    ]


def olm(sandbox: Sandbox, path: Path) -> list[str]:
    kinds = [
        _any_shape("operators.coreos.com/v1alpha1", "CatalogSource", "catalogsources"),
        _any_shape("operators.coreos.com/v1alpha1", "InstallPlan", "installplans"),
        _any_shape("operators.coreos.com/v1alpha1", "Subscription", "subscriptions"),
        _any_shape("operators.coreos.com/v2", "OperatorCondition", "operatorconditions"),
        _any_shape("operators.coreos.com/v1", "OLMConfig", "olmconfigs", "Cluster"),
        _any_shape("operators.coreos.com/v1", "Operator", "operators", "Cluster"),
        _any_shape("config.openshift.io/v1", "APIServer", "apiservers", "Cluster"),
        _any_shape("config.openshift.io/v1", "Proxy", "proxies", "Cluster"),
    ]
    definitions.install(Kube(sandbox.kubernetes.api), kinds)
    return [str(path), f"--namespace={OPERATOR_NAMESPACE}"]


def cloud_config_sync(sandbox: Sandbox, path: Path) -> list[str]:
    kinds = [_any_shape("config.openshift.io/v1", "Proxy", "proxies", "Cluster")]
    definitions.install(Kube(sandbox.kubernetes.api), kinds)
    return ["env", f"RELEASE_VERSION={RELEASE}", str(path), "--leader-elect=false", "--health-addr=0"]


PEERS: dict[str, Callable[[Sandbox, Path], list[str]]] = {
    "capa": capa,
    "olm": olm,
    "cloud-config-sync": cloud_config_sync,
}


def _any_shape(api_version: str, kind: str, plural: str, scope: str = "Namespaced") -> Json:
    """The CRD of a kind that a peer watches and no workload uses."""
    group, version = api_version.split("/")
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    served = {"name": version, "served": True, "storage": True, "schema": schema, "subresources": {"status": {}}}
    spec = {"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": [served]}
    return manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", spec=spec)
