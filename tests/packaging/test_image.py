"""The image, as umoci reads it, and run in a chroot as a container engine would run it."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from harness import ROOT, eventually
from harness.runtime import simple_kubeconfig
from sandbox.davit import binary
from sandbox.process import spawn, stop
from sandbox.wait import DEADLINE

USER = 65532
BUNDLE = "/etc/ssl/certs/ca-certificates.crt"
LABEL = "org.opencontainers.image."


@pytest.fixture
def version(run):
    return run(binary(), "--version").split()[1]


@pytest.fixture
def bundle(package, version, run, tmp_path):
    """What an engine is given to run. umoci checks every digest and size on the way."""
    run("tar", "-xf", package(".oci.tar"), "--one-top-level=layout")
    run("umoci", "unpack", "--rootless", "--image", f"layout:{version}", "bundle")
    (tmp_path / "bundle/rootfs/tmp").chmod(0o555)  # With this, the user can write only to /work.
    return tmp_path / "bundle"


@pytest.fixture
def settings(bundle, tmp_path):
    def blob(descriptor):
        return json.loads((tmp_path / "layout/blobs" / descriptor["digest"].replace(":", "/")).read_text())

    (manifest,) = json.loads((tmp_path / "layout/index.json").read_text())["manifests"]
    return blob(blob(manifest)["config"])["config"]


@pytest.fixture
def root(bundle):
    return bundle / "rootfs"


@pytest.fixture
def inside(root, settings, unshare):
    return unshare(f"--root={root}", f"--wd={settings['WorkingDir']}", user=USER)


def test_it_runs_the_main_job_as_its_user_with_its_own_ca_bundle(root, settings, inside, main_job, world, put):
    put(root, "/quickstart.yaml", (ROOT / "examples/quickstart.yaml").read_text())
    with (root / BUNDLE[1:]).open("a") as certificates:
        certificates.write(world.proxy.authority.certificate.read_text())
    environment = dict(each.split("=", 1) for each in settings["Env"]) | {"SSL_CERT_FILE": None}
    main_job([*inside, *settings["Entrypoint"]], "/quickstart.yaml", root / "work", environment)


def test_it_is_labelled_and_has_a_numeric_user_and_no_shell(root, settings, version):
    assert settings["User"] == f"{USER}:{USER}" and settings["Entrypoint"] == ["/usr/bin/davit"]
    assert settings["Labels"][LABEL + "version"] == version and settings["Labels"][LABEL + "licenses"] == "Apache-2.0"
    files = [path for path in root.rglob("*") if path.is_file()]
    programs = {path.name for path in files if path.stat().st_mode & 0o111 and not path.name.startswith("ld")}
    assert programs == {"davit", "control-plane-operator", "test"}
    assert not [path for path in files if path.stat().st_mode & 0o6022]
    assert (root / "usr/share/doc/davit/bundled/coreutils/copyright").is_file()


def test_it_trusts_mozillas_authorities_and_none_of_the_build_machines(root):
    def certificates(*files):
        return {each for file in files for each in re.findall("-----BEGIN[^-]*-----([^-]*)", file.read_text())}

    mozilla = certificates(*Path("/usr/share/ca-certificates/mozilla").iterdir())
    assert mozilla and certificates(root / BUNDLE[1:]) == mozilla


def test_the_containerfile_gives_the_same_settings(settings):
    last_stage = (ROOT / "Containerfile").read_text().partition("FROM scratch\n")[2].splitlines()
    labels = [LABEL + name for name in ["title", "description", "licenses"]]
    assert last_stage[1:] == [
        *(f'LABEL {name}="{settings["Labels"][name]}"' for name in labels),
        f"USER {settings['User']}",
        f"ENV {' '.join(settings['Env'])}",
        f"WORKDIR {settings['WorkingDir']}",
        f"ENTRYPOINT {json.dumps(settings['Entrypoint'])}",
    ]


def test_it_serves_as_the_token_minter_of_the_pod_that_davit_writes(root, inside, run, world, put, tmp_path):
    rendered = json.loads(run(binary(), "render", "-f", ROOT / "examples/gcp.yaml", "-o", "json"))["items"]
    (deployment,) = [each for each in rendered if each["kind"] == "Deployment"]
    (minter,) = deployment["spec"]["template"]["spec"]["initContainers"]
    for mount in minter["volumeMounts"]:
        run("install", "-d", "-m", "777", root / mount["mountPath"][1:])
    put(root, "/etc/kubernetes/ca.crt", world.kubernetes.authority.certificate.read_text())
    simple_kubeconfig(root / "etc/kubernetes/kubeconfig", world.kubernetes, certificate_authority="ca.crt")
    probe = [*inside, *minter["startupProbe"]["exec"]["command"]]
    environment = world.environment(cluster=False) | {"PATH": "/usr/bin"}

    run(*probe, status=1)
    sidecar = spawn([*inside, *minter["command"], *minter["args"]], tmp_path / "log", environment)
    try:
        eventually(lambda: subprocess.run(probe, env=environment).returncode == 0, "the startup probe to pass")
    finally:
        status = stop(sidecar, grace=DEADLINE)
        print((tmp_path / "log").read_text())
    assert status == 0
