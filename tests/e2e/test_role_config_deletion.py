"""Deleting a ROSARoleConfig: what it waits for, what it leaves, and how it resumes."""

import json
import math

import pytest

from harness import condition, control_plane, eventually, inline_roles, ocm_cluster, prefix_of, role_config
from harness.roles import KIND, OWNER, account_role, config_ids, nudge, remove_role, tag_list, wait_failure, wait_ready


@pytest.fixture
def running(operator, iam):
    return operator("--aws-rate-limit", 1000)


def delete(kube, name="roles"):
    kube.delete(KIND, name)
    kube.wait_gone(KIND, name)


def test_deletion_goes_past_what_is_gone_and_survives_a_kill(kube, running, iam, ocm, traffic):
    prefix = prefix_of(kube.apply(role_config()))
    wait_ready(kube)
    remove_role(iam, account_role(prefix, "Support"))
    inline = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}]}
    iam.put_role_policy(
        RoleName=f"{prefix}-kube-system-kms-provider", PolicyName="x", PolicyDocument=json.dumps(inline)
    )
    held = traffic.hold("ocm", "DELETE /oidc_configs/{id}")

    kube.delete(KIND, "roles")
    held.wait()
    assert iam.role_names() == [account_role(prefix, "Installer"), account_role(prefix, "Worker")]
    running.restart()
    kube.wait_gone(KIND, "roles")
    assert iam.is_empty()
    assert not config_ids(ocm)


def test_deletion_removes_what_was_made_and_nothing_else(kube, running, iam, ocm):
    requests, policies = ocm.policies.requests, ocm.policies.policies
    requests["ninth"] = {"name": "ninth", "operator": {"namespace": "a", "name": "b", "service_accounts": ["c"]}}
    served = policies["openshift_hcp_kms_provider_credentials_policy"]
    policies["ninth"] = served | {"id": "openshift_hcp_ninth_policy"}
    prefix = prefix_of(kube.apply(role_config()))
    wait_ready(kube)
    assert f"{prefix}-a-b" in iam.role_names()

    del requests["ninth"]
    running.restart()
    given_away = account_role(prefix, "Worker")
    iam.tag_role(RoleName=given_away, Tags=tag_list({OWNER: "default/elsewhere/roles"}))
    delete(kube)
    assert iam.role_names() == [given_away]


def test_nothing_is_deleted_while_a_cluster_or_an_instance_profile_uses_a_role(kube, running, iam, ocm, traffic):
    kube.apply(role_config(prefix="ab"))
    status = wait_ready(kube)["status"]
    other_config = ocm.post("/oidc_configs", {"managed": True})["id"]
    ocm.post("/clusters", ocm_cluster("longer-prefix", inline_roles(other_config, "ab-c")))
    borrowed = inline_roles(other_config) | {"supportRoleARN": status["accountRolesRef"]["supportRoleARN"]}
    borrower = ocm.post("/clusters", ocm_cluster("borrower", borrowed))["id"]
    abroad = ocm.post("/clusters", ocm_cluster("abroad", inline_roles(status["oidcID"], account="210987654321")))["id"]
    iam.create_instance_profile(InstanceProfileName="bastion")
    membership = {"InstanceProfileName": "bastion", "RoleName": account_role("ab", "Worker")}
    iam.add_role_to_instance_profile(**membership)
    traffic.clear()

    kube.delete(KIND, "roles")
    ready = condition(wait_failure(kube, "cluster borrower still uses these roles"), "Ready")
    assert ready["reason"] == "DeletionFailed"
    assert "cluster abroad still uses this OIDC config" in ready["message"]
    assert "longer-prefix" not in ready["message"]

    ocm.clusters.remove(borrower)
    ocm.clusters.remove(abroad)
    nudge(kube)
    wait_failure(kube, "instance profile bastion")

    unanswered = traffic.fail("ocm", "GET /clusters", status=403, times=None)
    iam.remove_role_from_instance_profile(**membership)
    nudge(kube)
    wait_failure(kube, "searching for clusters")
    assert not traffic.writes()

    unanswered.release()
    nudge(kube)
    kube.wait_gone(KIND, "roles")
    assert iam.is_empty()


def test_deletion_waits_for_a_control_plane_that_refers_to_it(kube, running, iam, ocm):
    ocm.clusters.install_seconds = ocm.clusters.uninstall_seconds = math.inf
    kube.apply_all([role_config(), control_plane()])
    eventually(lambda: ocm.list("/clusters"))
    kube.delete(KIND, "roles")
    wait_failure(kube, "ROSAControlPlane cluster still refers to this ROSARoleConfig")

    kube.delete("ROSAControlPlane", "cluster")
    kube.wait_for(KIND, "roles", "Ready", "False", "DeletionStarted")
    assert len(iam.role_names()) == 11
    ocm.clusters.uninstall_seconds = 0
    kube.wait_gone(KIND, "roles")
    assert iam.is_empty()


def test_orphaned_roles_lose_their_marks_and_can_be_adopted_with_their_config(kube, running, iam, ocm):
    prefix = prefix_of(kube.apply(role_config(metadata={"annotations": {"davit.dev/deletion-policy": "orphan"}})))
    config = wait_ready(kube)["status"]["oidcID"]
    delete(kube)
    assert (len(iam.role_names()), len(iam.providers()), config_ids(ocm)) == (11, 1, [config])
    assert "davit.dev" not in json.dumps(iam.snapshot())

    kube.apply(role_config("heir", prefix, {"annotations": {"davit.dev/adopt": "true"}}))
    assert wait_ready(kube, "heir")["status"]["oidcID"] == config
    delete(kube, "heir")
    assert iam.is_empty()
    assert not config_ids(ocm)


def test_an_unmanaged_config_stays_and_its_provider_goes_only_if_ours_and_unused(kube, running, iam, ocm):
    config = ocm.post("/oidc_configs", {"managed": True})["id"]

    def create(name):
        kube.apply(role_config(name, oidcProviderType="Unmanaged", operatorRoleConfig={"oidcID": config}))
        assert wait_ready(kube, name)["status"]["oidcID"] == config

    create("alone")
    delete(kube, "alone")
    assert iam.is_empty()

    create("first")
    create("second")
    delete(kube, "first")
    delete(kube, "second")
    (provider,) = iam.providers()
    assert OWNER not in provider["tags"]
    assert config_ids(ocm) == [config]
