"""The quickstart from plan to deletion."""

import json
import re
import signal
from collections.abc import Iterator

import yaml

from sandbox import ROOT
from sandbox.davit import Operator
from sandbox.demo.stage import Stage
from sandbox.iam import Iam
from sandbox.kube import condition, read_manifests
from sandbox.wait import eventually

QUICKSTART = "examples/quickstart.yaml"
NAME = "quickstart"
KUBECONFIG = f"{NAME}-kubeconfig"
INSTALLER = "demo-HCP-ROSA-Installer-Role"
STRANGER = "arn:aws:iam::666666666666:root"
CHANGES = 2  # What `plan --detailed-exitcode` exits with when there is something to do.

# The writes worth a line. Attachments and tags would bury them.
HEADLINES = {
    "CreateRole": "created role",
    "DeleteRole": "deleted role",
    "UpdateAssumeRolePolicy": "restored the trust policy of",
    "CreateOpenIDConnectProvider": "created the OIDC provider",
    "DeleteOpenIDConnectProvider": "deleted the OIDC provider",
    "POST /oidc_configs": "created the OIDC config",
    "DELETE /oidc_configs/{id}": "deleted the OIDC config",
    "POST /clusters": "asked for the cluster",
    "DELETE /clusters/{id}": "asked for the cluster's removal",
    "POST /clusters/{id}/node_pools": "asked for the node pool",
    "POST /clusters/{id}/identity_providers": "created the admin user",
    "GET /oauth/authorize": "logged in to the cluster",
}


def show(stage: Stage) -> None:
    iam = Iam(stage.sandbox.aws.client("iam"))
    preview(stage)
    stage.heading("Apply it: 11 IAM roles, a cluster and its kubeconfig")
    with stage.operator("--sync-period", "2s") as operator:
        create(stage, iam)
        show_kubeconfig(stage)
        repair_drift(stage, iam, operator)
        delete(stage, iam)


def preview(stage: Stage) -> None:
    stage.heading("ROSA: see what a manifest would do, before anything exists")
    stage.sandbox.traffic.clear()
    plan = stage.run("davit", "plan", "-f", QUICKSTART, "--detailed-exitcode", status=CHANGES, capture=True)
    heading, first_step, rest = plan.split("\n\n", 2)
    print(heading, first_step, "  (From here on, the demo leaves out each step's fields.)\n", sep="\n\n")
    print(re.sub(r"\n {6}.*|\n(?=\n {2}\S)", "", rest), end="", flush=True)
    assert not stage.sandbox.traffic.writes(), "plan made a write"


def create(stage: Stage, iam: Iam) -> None:
    def ready() -> bool:
        cluster = stage.kube.get("ROSAControlPlane", NAME)
        status = cluster["status"]
        is_current = status.get("observedGeneration") in (None, cluster["metadata"]["generation"])
        return bool(status["ready"] and status["initialized"] and is_current)

    stage.run("kubectl", "apply", "-f", QUICKSTART)
    stage.follow(lambda: _news(stage), ready, "the cluster and its kubeconfig")
    stage.kube.wait_for("ROSAMachinePool", f"{NAME}-apps", "Ready")
    assert len(iam.role_names("demo")) == 11, f"the roles are {iam.role_names()}"
    stage.run("davit", "status")


def show_kubeconfig(stage: Stage) -> None:
    stage.run("kubectl", "get", "secret", KUBECONFIG)
    config = yaml.safe_load(stage.kube.secret(KUBECONFIG)["value"])
    login = stage.sandbox.ocm.oauth.tokens.get(config["users"][0]["user"]["token"])
    assert login, "the cluster never issued the kubeconfig's token"
    stage.say(f"It logs {login[1]} in to {config['clusters'][0]['cluster']['server']}.")


def repair_drift(stage: Stage, iam: Iam, operator: Operator) -> None:
    stage.heading("Someone widens a trust policy behind davit's back")
    stage.say(
        f"{INSTALLER} now trusts {STRANGER} too. The operator is frozen for a moment, so that plan sees it first."
    )
    operator.process.send_signal(signal.SIGSTOP)
    trust = iam.role(INSTALLER)["trustPolicy"]
    trust["Statement"].append({"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": STRANGER}})
    iam.update_assume_role_policy(RoleName=INSTALLER, PolicyDocument=json.dumps(trust))
    stage.run("davit", "plan", "--detailed-exitcode", status=CHANGES)

    stage.heading("The operator repairs it at its next look")
    stage.sandbox.traffic.clear()
    operator.process.send_signal(signal.SIGCONT)
    stage.follow(lambda: _writes(stage), lambda: STRANGER not in json.dumps(iam.role(INSTALLER)), "the repair")
    stage.run("davit", "plan", "--detailed-exitcode")


def delete(stage: Stage, iam: Iam) -> None:
    def gone() -> bool:
        objects = read_manifests(ROOT / QUICKSTART)
        return not any(stage.kube.find(each["kind"], each["metadata"]["name"]) for each in objects)

    stage.heading("Delete it all at once: the roles wait for their cluster")
    stage.sandbox.traffic.clear()
    stage.run("kubectl", "delete", "-f", QUICKSTART, "--wait=false")
    stage.follow(lambda: _writes(stage), gone, "the deletion")
    ocm = stage.sandbox.ocm
    assert iam.is_empty(), f"IAM still has {iam.snapshot()}"
    assert not ocm.list("/clusters") and not ocm.list("/oidc_configs"), "OCM is not empty"
    eventually(lambda: not stage.kube.find("Secret", KUBECONFIG), "the kubeconfig to go")
    stage.say("Nothing is left: no role, provider, OIDC config, cluster or kubeconfig.")


def _writes(stage: Stage) -> Iterator[str]:
    for call in stage.sandbox.traffic.writes():
        if call.action in HEADLINES and call.status and call.status < 400:
            role = call.request.form.get("RoleName", "") if call.service == "iam" else ""
            yield f"{call.service:5} {HEADLINES[call.action]} {role}".rstrip()


def _news(stage: Stage) -> Iterator[str]:
    state = condition(stage.kube.find("ROSAControlPlane", NAME), "ROSAControlPlaneReady")
    yield from _writes(stage)
    if stage.sandbox.traffic.writes("ocm", "POST /clusters") and state.get("reason", "").islower():
        yield f"ocm   the cluster is {state['reason']}"
    if state.get("status") == "True":
        yield "ocm   the cluster is ready"
