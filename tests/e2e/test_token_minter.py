"""davit token-minter, against the real API server's TokenRequest."""

import os
import signal
from contextlib import ExitStack

from harness import eventually
from sandbox.davit import binary
from sandbox.process import spawn, stop
from sandbox.wait import DEADLINE


def flags(sandbox, namespace, file):
    account = ["--service-account-namespace", namespace, "--service-account-name", "ccm"]
    return ["token-minter", *account, f"--token-file={file}", f"--kubeconfig={sandbox.kubernetes.kubeconfig}"]


def test_it_makes_the_account_and_replaces_the_file_in_one_step(davit, kube, sandbox, tmp_path):
    file = tmp_path / "token"
    file.write_text("old")
    with file.open() as reader:
        done = davit(*flags(sandbox, kube.namespace, file), "--token-audience=openshift", "--oneshot")
        assert reader.read() == "old"
    token = file.read_text()
    review = {"spec": {"token": token, "audiences": ["openshift"]}}
    status = kube.api.request("POST", "/apis/authentication.k8s.io/v1/tokenreviews", review)["status"]
    assert status["user"]["username"] == f"system:serviceaccount:{kube.namespace}:ccm"
    assert token == token.strip() and token not in done.stdout + done.stderr
    assert list(tmp_path.iterdir()) == [file] and file.stat().st_mode & 0o777 == 0o644


def test_it_retries_until_the_guest_is_ready_and_ends_on_sigterm(davit, kube, sandbox, tmp_path):
    file, log, late = tmp_path / "token", tmp_path / "log", f"{kube.namespace}-late"
    assert late in davit(*flags(sandbox, late, file), "--oneshot", status=1).stderr
    with ExitStack() as stack:
        minter = spawn([binary(), *flags(sandbox, late, file), "--retry-period=100ms"], log, sandbox.environment())
        stack.callback(stop, minter)
        eventually(lambda: "cannot mint" in log.read_text(), "a failure")
        assert not file.exists()
        kube.create_namespace(late)
        eventually(lambda: "wrote a token" in log.read_text(), "a token")
        assert file.read_text() and ("48m" in log.read_text() or "47m59s" in log.read_text())
        os.kill(minter.pid, signal.SIGTERM)
        assert minter.wait(DEADLINE) == 0
