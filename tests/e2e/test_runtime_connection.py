from harness import prefix_of, role_config
from harness.runtime import simple_kubeconfig
from harness.wire import Wire


def test_one_timeout_moves_every_watch_off_a_silent_connection(sandbox, kube, operator, iam, tmp_path):
    with Wire(sandbox.kubernetes.port) as wire:
        simple_kubeconfig(tmp_path / "config", sandbox.kubernetes, server=f"https://127.0.0.1:{wire.port}")
        first = kube.apply(role_config("first"))
        operator("--kubeconfig", tmp_path / "config", "--sync-period", "1s")
        kube.wait_for("ROSARoleConfig", "first", "Ready")

        wire.go_silent()
        # The Event about the repair is the request with the shortest timeout.
        iam.untag_role(RoleName=f"{prefix_of(first)}-HCP-ROSA-Worker-Role", TagKeys=["rosa_role_type"])
        kube.apply(role_config("second"))
        kube.wait_for("ROSARoleConfig", "second", "Ready")
