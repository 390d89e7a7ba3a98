"""Access that comes and goes with an operator, and the move off a legacy role."""

from sandbox.demo.stage import Stage
from sandbox.kube import Kube
from sandbox.operator_groups import (
    binding,
    cluster_role,
    group,
    install,
    may_create_widgets,
    owner_labels,
    roles_of,
    widget_crd,
    widget_csv,
)
from sandbox.wait import eventually

EXAMPLE = "examples/operator-groups.yaml"
API_GROUP = "example.com"


def show(stage: Stage) -> None:
    stage.sandbox.kubernetes.start_controller_manager()
    stage.heading("OperatorGroups: two groups of one name, each with roles of its own")
    with stage.operator("--controllers", "operator-groups"):
        stage.run("kubectl", "apply", "-f", EXAMPLE)
        for namespace in ("payments", "ledger"):
            _wait_for_roles(stage.kube, "operators", namespace)
        stage.run("kubectl", "get", "clusterroles", "-l", "olm.owner=operators", "-o", "name")
        grant_and_revoke(stage, Kube(stage.kube.api, "payments"))
        migrate(stage, Kube(stage.kube.api, "reports"))


def grant_and_revoke(stage: Stage, payments: Kube) -> None:
    can_i = ("kubectl", "auth", "can-i", "create", f"widgets.{API_GROUP}", "-n", "payments", "--as", "alice")
    stage.heading("An operator that provides Widgets is installed in payments, and then removed")
    payments.apply(widget_crd(API_GROUP))
    install(payments, widget_csv([API_GROUP]))
    eventually(lambda: may_create_widgets(payments, "alice", API_GROUP), "alice to gain the API")
    stage.run(*can_i)
    stage.run("kubectl", "delete", "csv", "widgets.v1", "-n", "payments")
    eventually(lambda: not may_create_widgets(payments, "alice", API_GROUP), "alice to lose the API")
    stage.run(*can_i, status=1)


def migrate(stage: Stage, reports: Kube) -> None:
    stage.heading("An old OLM left the role reporting-view behind, with a user bound to it")
    reports.create_namespace("reports")
    reports.apply(group("reporting"))
    _wait_for_roles(reports, "reporting", "reports")
    reports.create(cluster_role("reporting-view", owner_labels("reports", "reporting")), manager="olm")
    reports.apply(binding("analysts", "reporting-view", "bob"))
    stage.run("davit", "migrate", "operator-groups", "--apply", "--backup", f"{stage.sandbox.directory}/backup.yaml")
    (moved,) = reports.list("RoleBinding")
    assert moved["roleRef"]["name"].startswith("olm.og.reporting.view-"), f"bob is bound to {moved['roleRef']}"
    assert not reports.find("ClusterRole", "reporting-view"), "the legacy role is still there"


def _wait_for_roles(kube: Kube, name: str, namespace: str) -> None:
    eventually(lambda: len(roles_of(kube, name, namespace)) == 3, f"the roles of {namespace}/{name}")
