"""How a ROSAControlPlane's kubeconfig is made, renewed and recovered."""

import math

import bcrypt
import pytest

from harness import condition, eventually
from harness.clusters import KIND, actions, assert_admin_login, new_control_plane, only_cluster, token_in, wait_ready

PROVIDER = "POST /clusters/{id}/identity_providers"
RESET = "PATCH /clusters/{id}/identity_providers/{id}/htpasswd_users/{id}"


def kubeconfig(kube):
    return kube.secret("cluster-kubeconfig")["value"]


def password(kube):
    return kube.secret("cluster-admin-password")["value"]


def ocm_accepts(ocm, text):
    cluster = only_cluster(ocm)
    (hashed,) = ocm.identity.password_hashes(cluster["id"], f"{cluster['name']}-capi-admin")
    return bcrypt.checkpw(text.encode(), hashed)


def test_the_token_is_renewed_in_time_whatever_else_is_wrong(kube, operator, ocm, traffic):
    ocm.oauth.token_lifetime = 4
    kube.apply(new_control_plane(ocm))
    davit = operator()
    wait_ready(kube)
    first = kubeconfig(kube)
    ocm.versions.versions.clear()
    ocm.sso.revoke()
    traffic.fail("sts", times=None, status=403)
    traffic.clear()

    eventually(lambda: kubeconfig(kube) != first, "a new token")
    assert_admin_login(ocm, kubeconfig(kube))
    assert not traffic.writes("ocm")
    told = davit.log + str(kube.list("Event")) + str(kube.get(KIND, "cluster"))
    assert password(kube) not in told and token_in(first) not in told


def test_a_lost_or_changed_password_is_set_again_in_ocm(kube, operator, ocm):
    kube.apply(new_control_plane(ocm))
    operator()
    wait_ready(kube)
    first, former_kubeconfig = password(kube), kubeconfig(kube)
    kube.delete("Secret", "cluster-admin-password")
    eventually(lambda: kubeconfig(kube) != former_kubeconfig, "a login with a new password")
    assert password(kube) != first and ocm_accepts(ocm, password(kube))

    kube.patch("Secret", "cluster-admin-password", {"stringData": {"value": "Chosen-by-hand-2026\n"}})
    kube.delete("Secret", "cluster-kubeconfig")
    assert_admin_login(ocm, eventually(lambda: kubeconfig(kube), "a login with the chosen password"))
    assert ocm_accepts(ocm, "Chosen-by-hand-2026")


def test_a_slow_oauth_server_is_waited_for_without_another_reset(kube, operator, ocm, traffic):
    slow = traffic.fail("oauth", status=401, times=None)
    kube.apply(new_control_plane(ocm))
    operator()
    waiting = kube.wait_for(KIND, "cluster", "KubeconfigReady", "False", "LoggingIn")
    assert waiting["status"]["ready"] and not waiting["status"].get("initialized")
    assert condition(waiting, "ROSAControlPlaneReady")["status"] == "True"
    eventually(lambda: slow.hits >= 3, "three tries")
    slow.release()
    assert wait_ready(kube)["status"]["initialized"]
    assert not traffic.writes("ocm", RESET)


@pytest.mark.parametrize("service, action", [("ocm", PROVIDER), ("ocm", "POST */groups/*"), ("oauth", "*")])
def test_a_kill_at_any_write_ends_with_a_working_login(kube, operator, ocm, traffic, service, action):
    held = traffic.hold(service, action)
    kube.apply(new_control_plane(ocm))
    davit = operator()
    held.wait()
    davit.restart()
    wait_ready(kube)
    assert_admin_login(ocm, kubeconfig(kube))
    assert ocm_accepts(ocm, password(kube))
    assert actions(traffic.writes("ocm")).count(PROVIDER) == 1


def test_the_admin_joins_a_provider_that_is_already_there(kube, operator, ocm):
    kube.apply(new_control_plane(ocm))
    ocm.clusters.install_seconds = math.inf
    operator()
    cluster_id = eventually(lambda: kube.get(KIND, "cluster")["status"]["id"], "the cluster's id")
    ocm.clusters.install_seconds = 0
    users = {"items": [{"username": "cluster-admin", "password": "Their-own-password-1"}]}
    with ocm.api.lock:
        provider = {"type": "HTPasswdIdentityProvider", "name": "cluster-admin", "htpasswd": {"users": users}}
        ocm.post(f"/clusters/{cluster_id}/identity_providers", provider)
    wait_ready(kube)
    assert ocm_accepts(ocm, password(kube))
    assert bcrypt.checkpw(b"Their-own-password-1", *ocm.identity.password_hashes(cluster_id, "cluster-admin"))


def test_external_auth_gets_one_bootstrap_kubeconfig_for_each_request(kube, operator, ocm, traffic):
    held = traffic.hold("ocm", "POST */break_glass_credentials")
    kube.apply(new_control_plane(ocm, enableExternalAuthProviders=True))
    davit = operator()
    held.wait()
    davit.restart()
    ready = wait_ready(kube)
    path = f"/clusters/{ready['status']['id']}/break_glass_credentials"
    (credential,) = ocm.list(path)
    first = kube.secret("cluster-bootstrap-kubeconfig")["value"]
    assert first == ocm.get(f"{path}/{credential['id']}")["kubeconfig"]
    assert ready["status"]["initialized"]
    assert credential["expiration_timestamp"] in condition(ready, "KubeconfigReady")["message"]
    assert [each["metadata"]["name"] for each in kube.list("Secret")] == ["cluster-bootstrap-kubeconfig"]

    kube.delete("Secret", "cluster-bootstrap-kubeconfig")
    assert eventually(lambda: kube.secret("cluster-bootstrap-kubeconfig"), "another one")["value"] != first
    assert len(ocm.list(path)) == 2
