"""A vSphere cloud config, from INI to the two ConfigMaps."""

from sandbox import ROOT
from sandbox.demo.stage import Stage
from sandbox.kube import read_manifests
from sandbox.openshift import MANAGED, SOURCE, TARGET, OpenShift
from sandbox.wait import eventually

EXAMPLE = "examples/cloud-config.yaml"
FLAGS = ("--controllers", "cloud-config")


def show(stage: Stage) -> None:
    cluster = OpenShift(stage.kube)
    stage.heading("Cloud config: a vSphere INI file becomes the provider's YAML, with the cluster's vCenters")
    cluster.install(read_manifests(ROOT / EXAMPLE))
    written = cluster.text(SOURCE, "config")
    with stage.operator(*FLAGS):
        cluster.wait_until_healthy()
        good = cluster.text(TARGET)
        assert "vc-west.example.com" in good and good == cluster.text(MANAGED), good
        stage.run("davit", "render", "-f", EXAMPLE)

        stage.heading("A broken edit never replaces a good config")
        cluster.set_source(written.replace('"an-example"', '"an-example'))
        cluster.wait_until_failing()
        stage.run("davit", "status", *FLAGS)
        assert cluster.text(TARGET) == good, "the output changed"

    stage.heading("A plan shows a new password as a change, and never shows the password")
    cluster.set_source(written.replace("an-example", "another-example"))
    stage.run("davit", "plan", *FLAGS, "--detailed-exitcode", status=2)
    with stage.operator(*FLAGS):
        cluster.wait_until_healthy()
        eventually(lambda: "another-example" in cluster.text(TARGET), "the new password")
    stage.say("Both ConfigMaps have the new password, and the ClusterOperator is healthy again.")
