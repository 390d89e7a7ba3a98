"""A restart forgets the login of a Secret that is gone. These are the two ways round it that the manual gives."""

import pytest

from harness import secret
from harness.clusters import KIND, new_control_plane, only_cluster, wait_not_ready, wait_ready


@pytest.fixture
def login(world):
    environment = world.environment()
    return secret("ocm", ocmClientID=environment["OCM_CLIENT_ID"], ocmClientSecret=environment["OCM_CLIENT_SECRET"])


@pytest.fixture
def stopped(kube, operator, ocm, login):
    """The operator, killed once the cluster is ready."""
    kube.apply_all([login, new_control_plane(ocm, credentialsSecretRef={"name": "ocm"})])
    davit = operator()
    wait_ready(kube)
    davit.kill()
    return davit


def test_a_deletion_without_its_secret_waits_until_that_is_back(kube, ocm, login, stopped):
    kube.delete("Secret", "ocm")
    kube.delete(KIND, "cluster")
    stopped.restart()
    assert "does not exist" in wait_not_ready(kube, "DeletionFailed")
    assert only_cluster(ocm)["state"] == "ready"
    kube.apply(login)
    kube.wait_gone(KIND, "cluster")
    assert not ocm.list("/clusters")


def test_a_secret_that_a_finalizer_holds_still_serves(kube, ocm, stopped):
    kube.patch("Secret", "ocm", {"metadata": {"finalizers": ["example.com/keep"]}})
    kube.delete("Secret", "ocm")
    kube.delete(KIND, "cluster")
    stopped.restart()
    kube.wait_gone(KIND, "cluster")
    assert not ocm.list("/clusters")
