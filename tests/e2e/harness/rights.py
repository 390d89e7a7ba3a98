"""Holds the chart's RBAC to what the operator does, as the audit log has it.

A test fails if its operator is refused a request. As a plugin (`pytest -p harness.rights`) this also fails a whole run
in which a right was granted and never used.
"""

from collections import defaultdict

import pytest

from sandbox import chart

CONTROLLERS = ("rosa", "operator-groups", "cloud-config", "gcp-ccm")
# The API server asks for these in the course of another request, so the audit log never shows them.
ASKED_FOR_BY_ADMISSION = {
    "rosa": {
        "update rosacontrolplanes/finalizers",  # For an owner reference that blocks its owner's deletion.
        "delete secrets",  # For a change to a Secret's owner references.
    },
    "operator-groups": {"escalate clusterroles"},
    "gcp-ccm": {"update hostedcontrolplanes/finalizers"},
}
# Every controller has these from the same code, so it is enough that one uses them.
SHARED = ("leases", "customresourcedefinitions", "events")

_used = defaultdict(set)  # "<verb> <resource>", by controller.


def account_for(account, events):
    """Notes which rights the account used, and returns those that it was refused."""
    refused = set()
    for event in events:
        target = event.get("objectRef")
        if event["user"].get("username") != account.user or not target:
            continue
        resource = "/".join(filter(None, (target["resource"], target.get("subresource"))))
        if event.get("annotations", {}).get("authorization.k8s.io/decision") == "forbid":
            where = (target.get("namespace", ""), target.get("name", ""))
            refused.add(chart.Right(event["verb"], target.get("apiGroup", ""), resource, *where))
        elif len(account.controllers) == 1:
            verbs = {event["verb"]}
            if event["verb"] == "patch" and event["responseStatus"]["code"] == 201:
                verbs.add("create")  # A server-side apply that creates needs both.
            if event["verb"] == "list":
                verbs |= {"get", "watch"}  # They show nothing that lists do not.
            _used[account.controllers[0]].update(f"{verb} {resource}" for verb in verbs)
    return refused


def unused(controller):
    manifests = chart.render({"controllers": [controller], "fleet": "default"})
    granted = {f"{right.verb} {right.resource}" for right in chart.rights_in(manifests)}
    shared = {right for rights in _used.values() for right in rights if right.split()[1] in SHARED}
    return sorted(granted - _used[controller] - shared - ASKED_FOR_BY_ADMISSION.get(controller, set()))


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    for controller, rights in getattr(node, "workeroutput", {}).get("rights", {}).items():
        _used[controller].update(rights)


def pytest_sessionfinish(session):
    if hasattr(session.config, "workeroutput"):
        session.config.workeroutput["rights"] = {controller: list(rights) for controller, rights in _used.items()}
        return
    for controller in CONTROLLERS:
        if rights := unused(controller):
            print(f"\nThe chart gives {controller} rights that no test saw it use: {', '.join(rights)}")
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
