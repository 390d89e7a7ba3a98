"""The hosted cluster of examples/gcp.yaml under any name, and stand-ins for the rest of its control plane."""

import json
from dataclasses import dataclass

from sandbox import ROOT, Json
from sandbox.gcp import PROJECT
from sandbox.kube import Kube, read_manifests
from sandbox.manifests import manifest, merged, secret

EXAMPLE = ROOT / "examples" / "gcp.yaml"
API_VERSION = "hypershift.openshift.io/v1beta1"
MANAGE_IAM = "davit.dev/manage-gcp-iam"
MANAGER = "gcp-cloud-controller-manager"
KUBECONFIG = "service-network-admin-kubeconfig"
RELEASE = "4.22.0"


@dataclass(frozen=True)
class Hosted:
    namespace: str = "clusters"
    name: str = "egret"

    @property
    def home(self) -> str:
        """The control plane namespace."""
        return f"{self.namespace}-{self.name}"

    @property
    def pool(self) -> str:
        return f"projects/{PROJECT}/locations/global/workloadIdentityPools/{self.name}-4f7c-wi-pool"

    @property
    def provider(self) -> str:
        return f"{self.pool}/providers/{self.name}-4f7c-k8s-provider"

    def email(self, suffix: str) -> str:
        return f"{self.name}-4f7c-{suffix}@{PROJECT}.iam.gserviceaccount.com"

    def cluster(self, annotations: Json | None = None, iam: bool = False, **spec: object) -> Json:
        annotations = {MANAGE_IAM: "true" if iam else None} | (annotations or {})
        return self._example("HostedCluster", annotations, spec)

    def control_plane(self, annotations: Json | None = None, **spec: object) -> Json:
        return self._example("HostedControlPlane", annotations or {}, spec)

    def install(self, kube: Kube) -> None:
        """Everything that its cloud controller manager waits for."""
        self.create_home(kube)
        kube.apply_all([self.cluster(), self.control_plane()])
        self.start_api_server(kube)

    def create_home(self, kube: Kube) -> None:
        kube.create_namespace(self.home, {"pod-security.kubernetes.io/enforce": "restricted"})

    def start_api_server(self, kube: Kube) -> None:
        """What the guest's kube-apiserver component would leave in the namespace."""
        kube.apply(secret(KUBECONFIG, {"namespace": self.home}, kubeconfig="guest"))
        kube.apply(manifest(API_VERSION, "ControlPlaneComponent", "kube-apiserver", {"namespace": self.home}, spec={}))
        true = {"status": "True", "reason": "AsExpected", "message": "", "lastTransitionTime": "2030-01-01T00:00:00Z"}
        status = {
            "version": RELEASE,
            "conditions": [true | {"type": each} for each in ("Available", "RolloutComplete")],
        }
        kube.patch_status("ControlPlaneComponent", "kube-apiserver", status, self.home)

    def finish_rollout(self, kube: Kube) -> None:
        """What the Deployment controller would report, if there were nodes."""
        deployment = kube.get("Deployment", MANAGER, self.home)
        counts = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas")
        status = dict.fromkeys(counts, deployment["spec"]["replicas"]) | {
            "observedGeneration": deployment["metadata"]["generation"],
            "conditions": [{"type": "Available", "status": "True"}],
        }
        kube.patch_status("Deployment", MANAGER, status, self.home)

    def _example(self, kind: str, annotations: Json, spec: Json) -> Json:
        text = json.dumps(next(each for each in read_manifests(EXAMPLE) if each["kind"] == kind))
        renamed = json.loads(text.replace("egret", self.name).replace('"clusters', f'"{self.namespace}'))
        changed: Json = merged(renamed, {"metadata": {"annotations": annotations}, "spec": spec})
        return changed
