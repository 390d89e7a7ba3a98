"""Finding the cluster and logging in to it."""

import base64
import json
import shutil

import pytest

from harness import eventually, merged
from harness.mounts import run_with_mounts
from harness.runtime import PLURAL, assert_working, simple_kubeconfig, write_kubeconfig
from sandbox.process import free_ports
from sandbox.relay import HOST
from sandbox.web import Response


@pytest.fixture
def kubernetes(sandbox):
    return sandbox.kubernetes


@pytest.fixture
def kubeconfig(kubernetes, tmp_path):
    return lambda user=None, **cluster: simple_kubeconfig(tmp_path / "config", kubernetes, user, **cluster)


def writers(audit):
    return eventually(lambda: {event["user"]["username"] for event in audit.writes(PLURAL)}, "an audited write")


def test_kubeconfigs_merge_with_the_earliest_winning_and_paths_relative_to_their_file(
    kube, kubernetes, operator, tmp_path
):
    nowhere = {"server": f"https://127.0.0.1:{free_ports(1)[0]}"}
    first = write_kubeconfig(
        tmp_path / "a/config",
        "good",
        clusters={"here": {"server": kubernetes.url, "certificate-authority": "ca.crt"}},
    )
    second = write_kubeconfig(
        tmp_path / "b/config",
        "bad",
        clusters={"here": nowhere, "nowhere": nowhere},
        users={"me": {"tokenFile": "token"}},
        contexts={"good": {"cluster": "here", "user": "me"}, "bad": {"cluster": "nowhere", "user": "me"}},
    )
    shutil.copy(kubernetes.authority.certificate, tmp_path / "a/ca.crt")
    (tmp_path / "b/token").write_text(f"{kubernetes.token}\n")

    first_run = operator(env={"KUBECONFIG": f"{tmp_path / 'absent'}:{first}:{second}"})
    assert_working(kube, "by-current-context")
    first_run.kill()

    third = write_kubeconfig(tmp_path / "c/config", "bad")
    operator("--context", "good", env={"KUBECONFIG": f"{third}:{first}:{second}"})
    assert_working(kube, "by-flag")


@pytest.mark.parametrize("flag", ["--kubeconfig", "--context"])
def test_a_kubeconfig_or_context_that_does_not_exist_is_named_in_one_line(kube, davit, flag):
    refusal = davit("run", flag, "no-such-thing", status=1).stderr
    assert "no-such-thing" in refusal
    assert len(refusal.splitlines()) == 1


def test_in_a_pod_it_logs_in_with_the_service_account_folder(world, kube, kubernetes, tmp_path):
    folder = tmp_path / "run/secrets/kubernetes.io/serviceaccount"
    folder.mkdir(parents=True)
    shutil.copy(kubernetes.authority.certificate, folder / "ca.crt")
    (folder / "token").write_text(kubernetes.token)
    (folder / "namespace").write_text(kube.namespace)
    pod = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(kubernetes.port)}
    unset = {"KUBECONFIG": None, "POD_NAMESPACE": None, "HOME": str(tmp_path)}
    with run_with_mounts({"/var/run": tmp_path / "run"}, ["--leader-elect"], merged(world.environment(), pod | unset)):
        assert_working(kube)
        assert kube.get("Lease", "davit")["spec"]["holderIdentity"]


def test_a_client_certificate_logs_in(kube, kubernetes, kubeconfig, operator, audit):
    pair = kubernetes.authority.issue("carol", group="system:masters")
    user = {
        "client-certificate": str(pair.certificate),
        "client-key-data": base64.b64encode(pair.key.read_bytes()).decode(),
    }
    operator("--kubeconfig", kubeconfig(user))
    assert_working(kube)
    assert writers(audit) == {"carol"}


def test_impersonation_reaches_the_server(kube, kubernetes, kubeconfig, operator, audit):
    operator("--kubeconfig", kubeconfig({"token": kubernetes.token, "as": "dave", "as-groups": ["system:masters"]}))
    assert_working(kube)
    assert eventually(lambda: audit.writes(PLURAL))[0]["impersonatedUser"]["username"] == "dave"


def test_an_exec_plugin_runs_once_and_again_after_a_401(kube, kubernetes, kubeconfig, operator, tmp_path):
    version = "client.authentication.k8s.io/v1"
    for run, token in enumerate(["revoked", kubernetes.token], start=1):
        credential = {"apiVersion": version, "kind": "ExecCredential", "status": {"token": token}}
        (tmp_path / f"reply-{run}").write_text(json.dumps(credential))
    plugin = tmp_path / "plugin"
    plugin.write_text('#!/bin/sh\ncd "$DIR"\necho "$1 $KUBERNETES_EXEC_INFO" >>runs\ncat "reply-$(wc -l <runs)"\n')
    plugin.chmod(0o700)
    stanza = {
        "apiVersion": version,
        "command": "./plugin",
        "args": ["login"],
        "env": [{"name": "DIR", "value": str(tmp_path)}],
        "interactiveMode": "Never",
        "provideClusterInfo": True,
    }

    running = operator("--kubeconfig", kubeconfig({"exec": stanza}), "--log-level", "debug")
    assert_working(kube)
    runs = [line.split(" ", 1) for line in (tmp_path / "runs").read_text().splitlines()]
    assert [argument for argument, _ in runs] == ["login", "login"]
    assert json.loads(runs[0][1])["spec"]["cluster"]["server"] == kubernetes.url
    assert kubernetes.token not in running.log


def test_a_rotated_token_file_is_picked_up(kube, kubernetes, kubeconfig, operator, relay, tmp_path):
    def rotate_to(account):
        kube.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": account}})
        token = kubernetes.service_account_token(kube.namespace, account)
        (tmp_path / "next").write_text(token)
        (tmp_path / "next").replace(tmp_path / "token")
        return token

    kube.apply(
        {
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRoleBinding",
            "metadata": {"name": kube.namespace},
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"kind": "Group", "name": f"system:serviceaccounts:{kube.namespace}"}],
        }
    )
    old = rotate_to("old")
    operator("--kubeconfig", kubeconfig({"tokenFile": "token"}, server=relay.url))
    assert_working(kube, "before")

    new = rotate_to("new")
    # The API server would go on trusting the old token for 10 s, from its cache.
    relay.intercept = lambda request: Response(401) if old in request.headers["authorization"] else None
    assert_working(kube, "after")
    assert relay.requests[-1].headers["authorization"] == f"Bearer {new}"


def test_proxy_url_beats_the_environment_and_the_server_may_have_a_path(kube, world, kubeconfig, operator):
    with world.relay(prefix="/k8s/clusters/c-1") as relay:
        config = kubeconfig(server=f"https://{HOST}{relay.prefix}", proxy_url=relay.proxy_url)
        operator("--kubeconfig", config, env={"NO_PROXY": HOST, "no_proxy": HOST})
        assert_working(kube)


def test_tls_server_name_is_the_name_that_the_certificate_must_have(kube, kubeconfig, operator, audit):
    mistrustful = operator("--kubeconfig", kubeconfig(tls_server_name="other.example.test"))
    mistrustful.wait_for_log("certificate")
    mistrustful.kill()
    assert not audit.calls()

    operator("--kubeconfig", kubeconfig(tls_server_name="kubernetes.default.svc"))
    assert_working(kube)


def test_a_proxy_from_the_environment_that_refuses_is_blamed(world, kubeconfig, operator):
    operator("--kubeconfig", kubeconfig(server=f"https://{HOST}")).wait_for_log("the proxy answered with status 403")
    assert f"{HOST}:443" in world.proxy.refused
