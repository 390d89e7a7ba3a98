"""A server that never answers costs time only to the objects that need it."""

import base64
import itertools
import os
import socket
import time

import pytest

from harness import eventually, manifest, role_config
from harness.clusters import new_control_plane, wait_ready
from harness.groups import wait_for_targets
from harness.mounts import run_with_mounts
from harness.runtime import KIND, PLURAL, assert_working, paused, simple_kubeconfig
from harness.wire import Wire
from sandbox.hosted import Hosted
from sandbox.operator_groups import group
from sandbox.wait import DEADLINE


def roles(world, kube, name):
    world.aws.warm_up()
    kube.apply(role_config(name, prefix=name[:2] + name[-2:]))
    return lambda: kube.wait_for(KIND, name, "Ready")


def cluster(world, kube, name):
    kube.apply(new_control_plane(world.ocm, name))
    return lambda: wait_ready(kube, name)


def hosted_cluster(world, kube, name):
    hosted = Hosted(kube.namespace, name)
    hosted.create_home(kube)
    kube.apply(hosted.cluster(iam=True))
    return lambda: kube.wait_for("HostedCluster", name, "GCPIAMReady")


def operator_group(world, kube, name):
    home = kube.create_namespace(f"{kube.namespace}-{name}")
    kube.apply(group(name, namespace=home, targetNamespaces=[home]))
    return lambda: wait_for_targets(kube, [home], name, home)


# What to make, its controllers and their workers, and the requests that hang. Each of those names its object.
CASES = [
    (roles, "rosa", 8, "iam", "GetRole", "RoleName=st"),
    (cluster, "rosa", 4, "ocm", "GET /clusters", "stuck-"),
    (hosted_cluster, "gcp-ccm", 4, "gcp", "*", "stuck-"),
    (operator_group, "operator-groups", 16, "kubernetes", "PATCH operatorgroups/status", "stuck-"),
]


def test_more_hung_objects_than_workers_do_not_hold_up_another(world, kube, operator, relay, tidy_groups, sample):
    for make, controllers, workers, service, action, text in sample(CASES, 1):
        hung = world.traffic.stall(service, action, containing=text, times=None)
        waits = [make(world, kube, f"stuck-{index:02}") for index in range(workers + 1)]
        davit = operator("--controllers", controllers, namespace=None, env=relay.environment())
        eventually(lambda: hung.hits >= workers, "the workers to hang")  # noqa: B023
        make(world, kube, "healthy")()
        assert "no answer from" not in davit.log, "it had to wait for another object's pass to fail"
        hung.release()
        waits[-1]()
        davit.kill()
        kube.clean_up()


@pytest.mark.exhaustive
def test_a_request_that_is_never_answered_is_given_up_and_the_work_is_finished(world, kube, operator, relay, traffic):
    targets = [("iam", "CreateRole"), ("ocm", "GET /clusters"), ("gcp", "serviceAccounts.create"), ("oauth", "*")]
    hung = [traffic.stall(service, action) for service, action in targets]
    hung.append(traffic.stall("kubernetes", "PATCH rosaroleconfigs", containing="second"))
    waits = [make(world, kube, "first") for make in (roles, cluster, hosted_cluster)]
    waits += [make(world, kube, "second") for make in (roles, cluster)]
    operator("--controllers", "rosa,gcp-ccm", namespace=None, env=relay.environment())
    for each in hung:
        each.wait()

    def are_given_up():
        return all(call.request.is_abandoned() for call in traffic.calls() if call.status is None)

    eventually(are_given_up, "every timeout", 65 + DEADLINE)
    for wait in waits:
        wait()


@pytest.mark.exhaustive
def test_a_name_lookup_that_hangs_holds_up_no_other_request(world, kube, tmp_path):
    # Names come from the hosts file alone, and reading that blocks.
    hosts, sources = tmp_path / "hosts", tmp_path / "nsswitch.conf"
    os.mkfifo(hosts)
    sources.write_text("hosts: files\n")
    environment = world.environment() | {"AWS_ENDPOINT_URL": "http://mute.example.test"}
    environment["no_proxy"] = environment["NO_PROXY"] = "127.0.0.1,mute.example.test"
    kube.apply(role_config())
    mounts = {"/etc/hosts": hosts, "/etc/nsswitch.conf": sources}
    with run_with_mounts(mounts, ["--namespace", kube.namespace], environment):
        assert_working(kube, "before")
        time.sleep(12)  # Past the 10 s after which davit gives the lookup up.
        assert_working(kube, "after")
        os.close(os.open(hosts, os.O_WRONLY | os.O_NONBLOCK))  # Fails unless a lookup is waiting.


@pytest.mark.exhaustive
def test_a_connection_that_dies_without_a_word_is_noticed_with_nothing_to_write(world, kube, operator, tmp_path):
    with Wire(world.kubernetes.port) as wire:
        config = simple_kubeconfig(tmp_path / "config", world.kubernetes, server=f"https://127.0.0.1:{wire.port}")
        operator("--kubeconfig", config)
        assert_working(kube, "before")
        wire.go_silent()
        assert_working(kube, "after")


@pytest.mark.exhaustive
def test_one_request_that_times_out_leaves_a_busy_connection_to_the_others(world, kube, operator, iam, audit):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        authority = base64.b64encode(world.kubernetes.authority.certificate.read_bytes()).decode()
        hook = {
            "name": "mute.example.test",
            "clientConfig": {"url": f"https://127.0.0.1:{mute.getsockname()[1]}", "caBundle": authority},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["events"], "operations": ["CREATE"]}],
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": kube.namespace}},
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
        }
        kube.apply(
            manifest("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "mute", webhooks=[hook])
        )
        kube.apply(role_config())
        davit = operator("--log-level", "debug")
        kube.wait_for(KIND, "roles", "Ready")
        turns = itertools.count()

        def event_was_dropped():
            kube.apply(paused(f"noise-{next(turns)}"))
            return "event dropped" in davit.log

        eventually(event_was_dropped, "the Event to time out")
        assert_working(kube)
        assert len(audit.calls("watch", PLURAL)) == 1
