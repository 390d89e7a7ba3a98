"""davit sees every object and every change, whatever happens to its lists and watches."""

import re
from dataclasses import replace

import pytest

from harness import condition, consistently, eventually, role_config
from harness.runtime import KIND, PLURAL, assert_working, is_untouched, paused, wait_noticed
from sandbox import definitions
from sandbox.kube import Kube
from sandbox.manifests import secret
from sandbox.relay import EXPIRED
from sandbox.web import Response

WATCH_FILTER = "cluster.x-k8s.io/watch-filter"


@pytest.fixture
def relayed(relay, operator):
    """Starts an operator that reaches the API server through the relay."""
    return lambda: operator(env=relay.environment())


def test_a_long_list_is_paged_and_begun_again_if_it_expires(kube, relay, relayed):
    def expire_once(request):
        if "continue" not in request.query:
            return None
        relay.intercept = lambda _: None
        return Response.json(410, EXPIRED)

    for index in range(105):
        kube.create(paused(f"many-{index:03}"))
    relay.intercept = expire_once
    relayed()
    wait_noticed(kube, "many-104")
    eventually(lambda: all(condition(each, "Paused") for each in kube.list(KIND)), "all to be noticed")
    pages = [(each.query.get("limit"), "continue" in each.query) for each in relay.lists(PLURAL)]
    assert pages == [("100", False), ("100", True)] * 2


def test_a_cut_watch_resumes_where_it_was_with_no_new_list(kube, relay, relayed):
    relayed()
    assert_working(kube)
    eventually(lambda: relay.watching(PLURAL))
    relay.mute(PLURAL)
    kube.apply(paused("missed"))
    relay.cut(PLURAL)
    wait_noticed(kube, "missed")
    assert len(relay.lists(PLURAL)) == 1


def test_an_expired_watch_leads_to_a_list_that_finds_what_was_missed(kube, relay, relayed):
    relayed()
    assert_working(kube, "replaced")
    eventually(lambda: relay.watching(PLURAL))
    relay.mute(PLURAL)
    kube.delete(KIND, "replaced")
    kube.apply_all([paused("replaced"), paused("missed")])
    relay.expire(PLURAL)
    wait_noticed(kube, "missed")
    wait_noticed(kube, "replaced")
    assert len(relay.lists(PLURAL)) == 2
    assert_working(kube, "later")


def test_a_bookmark_carries_a_quiet_watch_past_other_namespaces_changes(kube, relay, relayed, traffic):
    def end_soon(request, perform):
        # The server sends a bookmark 2 s before a watch ends.
        return perform(replace(request, target=re.sub(r"timeoutSeconds=\d+", "timeoutSeconds=4", request.target)))

    def starts():
        return [int(call.request.query["resourceVersion"]) for call in traffic.calls("kubernetes", f"WATCH {PLURAL}")]

    traffic.alter("kubernetes", f"WATCH {PLURAL}", how=end_soon, times=None)
    relayed()
    eventually(starts, "the first watch")
    unseen = kube.apply(paused("elsewhere", namespace=kube.create_namespace(f"{kube.namespace}-other")))
    eventually(lambda: starts()[-1] >= int(unseen["metadata"]["resourceVersion"]), "a watch from the bookmark")
    assert len(relay.lists(PLURAL)) == 1
    assert_working(kube)


def test_a_controller_waits_for_its_crd(sandbox, kube, operator):
    name = f"{PLURAL}.infrastructure.cluster.x-k8s.io"
    kube.delete("CustomResourceDefinition", name)
    try:
        kube.wait_gone("CustomResourceDefinition", name)
        running = operator()
        running.wait_for_log(f"waiting for the CRD to be installed resource={PLURAL}")
        assert running.running
    finally:
        definitions.install(Kube(kube.api), [sandbox.kubernetes.crds[name]])
    assert_working(kube)


def test_namespace_and_watch_filter_narrow_what_davit_touches(kube, operator):
    other = kube.create_namespace(f"{kube.namespace}-other")
    blue = {WATCH_FILTER: "blue"}
    kube.apply(paused("elsewhere", namespace=other, labels=blue))
    kube.apply_all([paused("green", labels={WATCH_FILTER: "green"}), paused("plain"), paused("blue", labels=blue)])
    narrow = operator("--watch-filter", "blue")
    wait_noticed(kube, "blue")
    kube.patch(KIND, "green", {"metadata": {"labels": blue}})
    wait_noticed(kube, "green")
    assert is_untouched(kube, "plain")
    assert is_untouched(kube, "elsewhere", other)

    narrow.kill()
    operator(namespace=None)
    wait_noticed(kube, "plain")
    wait_noticed(kube, "elsewhere", other)


@pytest.mark.parametrize("may_watch_all", [True, False])
def test_many_namespaces_share_one_watch_on_secrets_if_that_is_allowed(kube, relay, operator, may_watch_all):
    forbidden = Response.json(403, {"kind": "Status", "reason": "Forbidden", "message": "no"})
    relay.intercept = lambda request: forbidden if request.path == "/api/v1/secrets" and not may_watch_all else None
    operator(env=relay.environment(), namespace=None)
    namespaces = [kube.create_namespace(f"{kube.namespace}-{index}") for index in range(12)]
    for namespace in namespaces:
        kube.apply(role_config(metadata={"namespace": namespace}, credentialsSecretRef={"name": "ocm"}))
        failure = condition(kube.wait_for(KIND, "roles", "Ready", "False", namespace=namespace), "Ready")
    eventually(lambda: len(relay.watching("secrets")) == (9 if may_watch_all else 12), "the watches")

    kube.apply(secret("ocm", {"namespace": namespaces[-1]}, unknown="key"))
    eventually(lambda: condition(kube.get(KIND, "roles", namespaces[-1]), "Ready")["message"] != failure["message"])


def test_each_sync_period_brings_a_look_and_no_write(kube, operator, traffic, audit):
    kube.apply(role_config())
    operator("--sync-period", "300ms")
    ready = kube.wait_for(KIND, "roles", "Ready")
    traffic.clear()
    eventually(lambda: len(traffic.calls("iam", "GetRole", "Installer")) >= 2, "two more looks")
    audit.clear()
    consistently(lambda: not traffic.writes() and not audit.writes(), "no write")
    assert kube.get(KIND, "roles") == ready
