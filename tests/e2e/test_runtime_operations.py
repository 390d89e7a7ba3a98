"""What the person who runs the operator meets: back-off, Events, replicas, shutdown, settings, logs and metrics."""

import json
import signal

import pytest

from harness import OPERATOR_NAMESPACE, consistently, eventually, role_config
from harness.runtime import (
    KIND,
    Endpoint,
    assert_working,
    election,
    is_untouched,
    paused,
    simple_kubeconfig,
    wait_noticed,
)
from sandbox.web import Response

CONTROLLER = "rosaroleconfig"
METRICS = {
    "controller_runtime": "reconcile_total reconcile_errors_total terminal_reconcile_errors_total "
    "reconcile_time_seconds_bucket max_concurrent_reconciles active_workers",
    "workqueue": "depth adds_total retries_total unfinished_work_seconds longest_running_processor_seconds "
    "queue_duration_seconds_bucket work_duration_seconds_bucket",
}


@pytest.fixture
def lease(kube):
    """Reads the spec of davit's Lease, which the test starts without."""
    if kube.find("Lease", "davit", OPERATOR_NAMESPACE):
        kube.delete("Lease", "davit", OPERATOR_NAMESPACE)
    yield lambda: kube.get("Lease", "davit", OPERATOR_NAMESPACE)["spec"]
    kube.delete("Lease", "davit", OPERATOR_NAMESPACE)


def test_back_off_grows_even_though_each_failure_changes_the_status(kube, operator, traffic, aws):
    def attempts():
        return traffic.calls("iam", "CreateRole", "Installer")

    aws.warm_up()
    for index in range(50):
        traffic.fail("iam", "CreateRole", containing="Installer", status=409, code=f"Refusal{index}")
    kube.apply(role_config())
    operator()
    first, second, third = eventually(lambda: len(attempts()) >= 3 and attempts()[:3], "three attempts")
    assert second.time - first.time > 1
    assert third.time - second.time > 3
    assert "Refusal" in str(kube.wait_for(KIND, "roles", "Ready", "False")["status"])


def test_events_tell_of_changes_and_of_a_repeated_failure_once(kube, operator, traffic):
    def events(type):
        return [event for event in kube.events("roles") if event["type"] == type]

    traffic.fail("iam", "CreateRole", containing="Installer", status=409, code="LimitExceeded", times=2)
    created = kube.apply(role_config())
    operator("--sync-period", "500ms")  # It caps the back-off.
    kube.wait_for(KIND, "roles", "Ready")
    change = eventually(lambda: [event for event in events("Normal") if "Installer" in event["message"]])[0]
    assert change["involvedObject"]["uid"] == created["metadata"]["uid"]
    (warning,) = events("Warning")
    assert "LimitExceeded" in warning["message"]


def test_a_standby_is_ready_but_idle_and_takes_over_when_the_leader_lets_go(kube, operator, lease):
    # The Lease lasts far longer than this test will wait, so only a release can hand it over.
    flags = election(duration="1h", deadline="30m")
    leader = operator(*flags)
    assert_working(kube, "first")
    first = lease()

    probes, metrics = Endpoint(), Endpoint()
    operator(*flags, "--health-probe-bind-address", probes.address, "--metrics-bind-address", metrics.address)
    probes.wait_ok("/readyz")
    assert metrics.metric("leader_election_master_status", name="davit") == 0
    leader.process.send_signal(signal.SIGSTOP)
    kube.apply(paused("second"))
    consistently(lambda: is_untouched(kube, "second"), "the standby to do nothing")
    leader.process.send_signal(signal.SIGCONT)

    assert leader.stop() == 0
    assert_working(kube, "third")
    assert lease()["holderIdentity"] not in ("", first["holderIdentity"])
    assert lease()["leaseTransitions"] == first.get("leaseTransitions", 0) + 1
    assert metrics.metric("leader_election_master_status", name="davit") == 1


def test_a_leader_that_cannot_renew_exits_and_its_lease_runs_out(sandbox, kube, operator, relay, lease, tmp_path):
    flags = election(duration="4s", deadline="3s")
    config = simple_kubeconfig(tmp_path / "config", sandbox.kubernetes, server=relay.url)
    leader = operator(*flags, "--kubeconfig", config)
    assert_working(kube, "first")
    first = lease()
    operator(*flags)

    relay.intercept = lambda _: Response(503)
    assert leader.wait() == 1
    assert_working(kube, "second")
    assert lease()["holderIdentity"] != first["holderIdentity"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_an_idle_operator_with_status_0(kube, operator, number):
    running = operator()
    assert_working(kube)
    assert running.stop(number) == 0


def test_shutdown_waits_for_a_write_that_is_under_way(kube, operator, traffic, ocm):
    held = traffic.hold("ocm", "POST /oidc_configs")
    kube.apply(role_config())
    running = operator()
    held.wait()
    running.process.terminate()
    consistently(lambda: running.running, "davit to wait for the reply", seconds=0.5)
    held.release()
    assert running.wait() == 0

    running.restart()
    status = kube.wait_for(KIND, "roles", "Ready")["status"]
    assert [config["id"] for config in ocm.list("/oidc_configs")] == [status["oidcID"]]


def test_variables_stand_in_for_flags_and_flags_win(kube, operator):
    other = kube.create_namespace(f"{kube.namespace}-other")
    kube.apply(paused("elsewhere", namespace=other))
    probes = Endpoint()
    operator(env={"DAVIT_HEALTH_PROBE_BIND_ADDRESS": probes.address, "DAVIT_NAMESPACE": other})
    probes.wait_ok("/healthz")
    assert_working(kube)
    assert is_untouched(kube, "elsewhere", other)

    operator(namespace=None, env={"DAVIT_NAMESPACE": other})
    wait_noticed(kube, "elsewhere", other)


@pytest.mark.parametrize(
    ("flags", "env", "named"),
    [
        (["--sync-period", "soon"], {}, "sync-period"),
        ([], {"DAVIT_SYNC_PERIOD": "soon"}, "soon"),
        (["--controllers", "rosa,rossa"], {}, "rossa"),
        (["--log-format", "xml"], {}, "log-format"),
        (["--metrics-bind-address", "127.0.0.1:port"], {}, "127.0.0.1:port"),
        (election(duration="5s", deadline="10s"), {}, "renew deadline"),
    ],
)
def test_a_bad_setting_is_named_and_nothing_starts(kube, davit, audit, flags, env, named):
    assert named in davit("run", *flags, env=env, status=1).stderr
    assert not audit.writes()


def test_json_logs_name_the_object_and_hold_no_secret(world, kube, operator):
    kube.apply(role_config())
    running = operator("--log-format", "json", "--log-level", "debug")
    kube.wait_for(KIND, "roles", "Ready")
    assert running.stop() == 0

    lines = [json.loads(line) for line in running.log.splitlines()]
    assert all({"time", "level", "msg"} <= line.keys() for line in lines)
    assert any(f"{kube.namespace}/roles" in line.values() for line in lines)
    secrets = [running.environment[name] for name in ("AWS_SECRET_ACCESS_KEY", "OCM_CLIENT_SECRET")]
    bearer = world.traffic.calls("ocm")[0].request.headers["authorization"].split()[1]
    token = world.accounts.for_operator().token
    assert not [secret for secret in [*secrets, bearer, token] if secret in running.log]


def test_metrics_have_controller_runtimes_names(kube, operator):
    metrics = Endpoint()
    operator("--metrics-bind-address", metrics.address)
    assert_working(kube)
    total = "controller_runtime_reconcile_total"
    eventually(lambda: metrics.metric(total, controller=CONTROLLER, result="success"), "a counted pass")

    for result in ("error", "requeue", "requeue_after"):
        assert metrics.metric(total, controller=CONTROLLER, result=result) == 0
    for family, names in METRICS.items():
        for name in names.split():
            assert metrics.metric(f"{family}_{name}", controller=CONTROLLER) >= 0
    assert metrics.metric("workqueue_adds_total", name=CONTROLLER) >= 1
    assert metrics.metric("rest_client_requests_total", method="PATCH", code="200") >= 1


def test_liveness_does_not_depend_on_the_api_server_but_readiness_does(sandbox, operator, relay, tmp_path):
    relay.intercept = lambda _: Response(503)
    probes = Endpoint()
    config = simple_kubeconfig(tmp_path / "config", sandbox.kubernetes, server=relay.url)
    operator("--kubeconfig", config, "--health-probe-bind-address", probes.address)
    probes.wait_ok("/healthz")
    eventually(lambda: relay.requests)
    assert probes.get("/readyz")[0] == 500
    assert probes.get("/elsewhere")[0] == 404

    relay.intercept = lambda _: None
    probes.wait_ok("/readyz")
