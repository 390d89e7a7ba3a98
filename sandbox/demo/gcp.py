"""A hosted control plane on GCP: its Google IAM, its credentials and its cloud controller manager."""

from collections.abc import Iterator
from urllib.parse import unquote

from sandbox.demo.stage import Stage
from sandbox.gcp import PROJECT
from sandbox.hosted import MANAGER, Hosted
from sandbox.kube import condition
from sandbox.wait import eventually

EXAMPLE = "examples/gcp.yaml"
EGRET = Hosted()


def show(stage: Stage) -> None:
    stage.heading("GCP: a hosted control plane's Google IAM, credentials and cloud controller manager")
    stage.sandbox.traffic.clear()
    stage.run("kubectl", "apply", "-f", EXAMPLE)
    with stage.operator("--controllers", "gcp-ccm", "--sync-period", "2s"):
        create(stage)
        restore(stage)
        delete(stage)


def create(stage: Stage) -> None:
    kube = stage.kube

    def ready() -> object:
        return condition(kube.find("HostedCluster", EGRET.name, EGRET.namespace), "GCPIAMReady")["status"] == "True"

    stage.follow(lambda: _writes(stage), ready, "Google IAM")
    stage.run("davit", "status", "--controllers", "gcp-ccm")
    stage.say("There is no guest cluster and no node here, so the demo reports in their place.")
    EGRET.start_api_server(kube)
    eventually(lambda: kube.find("Deployment", MANAGER, EGRET.home), "the Deployment")
    EGRET.finish_rollout(kube)
    kube.wait_for("ControlPlaneComponent", MANAGER, "RolloutComplete", namespace=EGRET.home)
    stage.run("kubectl", "-n", EGRET.home, "get", "deployments,secrets")


def restore(stage: Stage) -> None:
    gcp = stage.sandbox.gcp
    stage.heading("Someone deletes the identity pool, and davit restores it")
    stage.sandbox.traffic.clear()
    gcp.call("DELETE", EGRET.pool)
    stage.follow(lambda: _writes(stage), lambda: gcp.call("GET", EGRET.pool)["state"] == "ACTIVE", "the pool")


def delete(stage: Stage) -> None:
    kube, project = stage.kube, stage.sandbox.gcp.projects[PROJECT]
    stage.heading("Delete it: the control plane goes first, then what it needed")
    stage.sandbox.traffic.clear()
    stage.run("kubectl", "delete", "hostedclusters,hostedcontrolplanes", "--all", "--all-namespaces", "--wait=false")
    stage.follow(
        lambda: _writes(stage), lambda: not kube.find("HostedCluster", EGRET.name, EGRET.namespace), "the deletion"
    )
    assert not project.accounts, f"accounts are left: {list(project.accounts)}"
    assert [each["role"] for each in project.policy.bindings] == ["roles/owner"], project.policy.bindings
    stage.say("The project is left with its owner's binding alone.")


def _writes(stage: Stage) -> Iterator[str]:
    for call in stage.sandbox.traffic.writes("gcp"):
        if call.status == 200:
            request = call.request
            created = request.json().get("accountId") if request.body else None
            target = created or unquote(request.target).replace("=", "/").rpartition("/")[2]
            yield f"gcp   {call.action:29} {target.partition(':')[0].partition('@')[0]}"
