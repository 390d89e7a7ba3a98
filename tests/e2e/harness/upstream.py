"""What upstream's operators put into a cluster. There are no nodes, so nothing runs and no webhook is served."""

from datetime import UTC, datetime

from sandbox.manifests import manifest

CAPA_NAMESPACE = "capa-system"
CAPA_LEASE = "controller-leader-elect-capa"
CAPA_DEPLOYMENT = "capa-controller-manager"
CAPA_SERVICE = "capa-webhook-service"
HOOK_KINDS = {"mutating": "MutatingWebhookConfiguration", "validating": "ValidatingWebhookConfiguration"}


def hold_lease(kube, name, namespace, seconds=15, at=None):
    kube.create_namespace(namespace)
    time = (at or datetime.now(UTC)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    spec = {"holderIdentity": "upstream-0", "leaseDurationSeconds": seconds, "renewTime": time}
    kube.apply(manifest("coordination.k8s.io/v1", "Lease", name, {"namespace": namespace}, spec=spec))


def roll_out_capa(kube, *args):
    kube.create_namespace(CAPA_NAMESPACE)
    labels = {"app": "capa"}
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "manager", "image": "capa", "args": args}]}}
    spec = {"selector": {"matchLabels": labels}, "template": pod}
    made = kube.apply(manifest("apps/v1", "Deployment", CAPA_DEPLOYMENT, {"namespace": CAPA_NAMESPACE}, spec=spec))
    status = dict.fromkeys(("replicas", "updatedReplicas", "readyReplicas"), 1)
    status["observedGeneration"] = made["metadata"]["generation"]
    kube.patch_status("Deployment", CAPA_DEPLOYMENT, status, CAPA_NAMESPACE)


def install_capa_webhooks(kube):
    """For two ROSA kinds and one other. Their Service is not made."""
    kube.create_namespace(CAPA_NAMESPACE)
    kinds = {"rosaroleconfigs": "infrastructure", "rosacontrolplanes": "controlplane", "awsclusters": "infrastructure"}
    for each, kind in HOOK_KINDS.items():
        webhooks = [
            {
                "name": f"{each}.{plural}.{group}.cluster.x-k8s.io",
                "admissionReviewVersions": ["v1"],
                "sideEffects": "None",
                "clientConfig": {"service": {"namespace": CAPA_NAMESPACE, "name": CAPA_SERVICE}},
                "rules": [
                    {
                        "apiGroups": [f"{group}.cluster.x-k8s.io"],
                        "apiVersions": ["v1beta2"],
                        "operations": ["CREATE", "UPDATE"],
                        "resources": [plural],
                    }
                ],
            }
            for plural, group in kinds.items()
        ]
        name = f"capa-{each}-webhook-configuration"
        kube.apply(manifest("admissionregistration.k8s.io/v1", kind, name, webhooks=webhooks))


def capa_webhooks(kube):
    """The resources that each of the two configurations covers."""
    found = [kube.get(kind, f"capa-{each}-webhook-configuration") for each, kind in HOOK_KINDS.items()]
    return [sorted(hook["rules"][0]["resources"][0] for hook in each.get("webhooks", [])) for each in found]
