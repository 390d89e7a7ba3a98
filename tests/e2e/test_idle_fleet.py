"""What a quiet fleet costs."""

from collections import Counter

from harness import condition, control_plane, eventually
from harness.clusters import EVERY_SETTING, KIND, new_roles

FLEET = 100
# CAPA's outside requests for one pass over a ready control plane, read from its source.
UPSTREAM_REQUESTS = {"built-in": 11, "external": 10}


def test_an_idle_pass_writes_nothing_and_asks_a_third_of_what_capa_does(kube, operator, ocm, traffic, audit):
    ocm.clusters.install_seconds = ocm.break_glass.issue_seconds = 0
    roles = new_roles(ocm)
    for number in range(FLEET):
        external = number % 2 == 0
        kube.apply(control_plane(f"c{number}", roles, enableExternalAuthProviders=external, **EVERY_SETTING))
    davit = operator()
    eventually(lambda: all(condition(each, "Ready").get("status") == "True" for each in kube.list(KIND)), "the fleet")
    davit.stop()

    # A new process visits each object once, and has to log in as well.
    traffic.clear()
    audit.clear()
    davit.restart()
    eventually(lambda: len(traffic.calls("ocm", "GET */log_forwarders")) >= FLEET, "a pass over each")
    assert len(traffic.calls("ocm", "GET */external_auths")) == FLEET // 2
    assert davit.stop() == 0
    assert not traffic.writes() and not audit.writes()
    upstream = sum(UPSTREAM_REQUESTS.values()) * FLEET // 2
    assert len(traffic.calls()) <= upstream / 3, Counter(call.action for call in traffic.calls())
