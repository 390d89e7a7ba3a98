"""What the real API server makes of the CRDs in deploy/."""

import pytest

from harness import ROOT, ApiError, read_manifests, role_config


def test_the_quickstart_is_admitted(kube):
    roles, cluster, _ = kube.apply_all(read_manifests(ROOT / "examples/quickstart.yaml"))
    assert cluster["spec"]["rosaRoleConfigRef"]["name"] == roles["metadata"]["name"]
    assert cluster["spec"]["versionGate"] == "WaitForAcknowledge"


@pytest.mark.own_crds
@pytest.mark.parametrize(
    ("before", "edit"),
    [
        ({}, {"oidcProviderType": "Unmanaged"}),
        ({}, {"accountRoleConfig": {"path": "/team/"}}),
        ({"accountRoleConfig": {"path": "/team/"}}, {"accountRoleConfig": {"path": None}}),
        ({}, {"accountRoleConfig": {"trustPolicyExternalID": "id"}}),
        (
            {"accountRoleConfig": {"trustPolicyExternalID": "id"}},
            {"accountRoleConfig": {"trustPolicyExternalID": None}},
        ),
        ({}, {"operatorRoleConfig": {"oidcID": "id"}}),
        ({"operatorRoleConfig": {"oidcID": "id"}}, {"operatorRoleConfig": {"oidcID": None}}),
    ],
)
def test_an_edit_that_would_strand_roles_is_refused(kube, before, edit):
    kube.apply(role_config(**before))
    with pytest.raises(ApiError, match="after creation"):
        kube.patch("ROSARoleConfig", "roles", {"spec": edit})


def test_the_root_path_can_be_spelled_in_three_ways(kube):
    kube.apply(role_config())
    for path in ("/", "", None):
        edited = kube.patch("ROSARoleConfig", "roles", {"spec": {"accountRoleConfig": {"path": path}}})
        assert edited["spec"]["accountRoleConfig"].get("path") == path
