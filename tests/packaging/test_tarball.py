"""The tarball, on a host that has nothing for it: no libraries, shell, /proc or /dev."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT
from harness.runtime import simple_kubeconfig
from sandbox.web import Handler, Response, Server

HOME = "opt/my tools: $new/davit"  # The loader gives : and $ meanings of their own.
RHEL_BUNDLE = "/etc/pki/tls/certs/ca-bundle.crt"
NO_VARIABLE = {"SSL_CERT_FILE": None}
MINT = ["token-minter", "--oneshot", "--service-account-name=minted", "--token-file=token", "--kubeconfig=config"]


@pytest.fixture(scope="module")
def unpacked(package, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    subprocess.run(["tar", "-xf", package(".tar.gz"), "--strip-components=1", "-C", folder], check=True)
    return folder


@pytest.fixture
def root(unpacked, tmp_path):
    """Holds the tarball, a link to it on PATH, and a folder to work in."""
    root = tmp_path / "root"
    for folder in [Path(HOME).parent, "usr/bin", "work"]:
        (root / folder).mkdir(parents=True)
    subprocess.run(["cp", "--archive", "--link", unpacked, root / HOME], check=True)
    (root / "usr/bin/davit").symlink_to(f"../../{HOME}/bin/davit")
    return root


@pytest.fixture
def jailed(root, unshare):
    return [*unshare(f"--root={root}", "--wd=/work"), "davit"]


def test_it_runs_the_main_job_with_only_what_rhel_would_give_it(root, jailed, main_job, world, put):
    put(root, RHEL_BUNDLE, world.proxy.authority.certificate.read_text())
    # This OpenSSL could not load RHEL's providers, and would then have no algorithms.
    fips = "config_diagnostics = 1\nopenssl_conf = a\n[a]\nproviders = b\n[b]\nfips = c\n[c]\nactivate = 1\n"
    put(root, "/etc/pki/tls/openssl.cnf", fips)
    main_job(jailed, f"/{HOME}/share/davit/examples/quickstart.yaml", root / "work", NO_VARIABLE)


@pytest.mark.parametrize(
    "bundle",
    [
        RHEL_BUNDLE,
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "/etc/ssl/certs/ca-certificates.crt",
        "/etc/ssl/ca-bundle.pem",
    ],
)
def test_a_server_is_trusted_only_if_the_hosts_bundle_has_its_authority(root, jailed, run, world, kube, put, bundle):
    simple_kubeconfig(root / "work/config", world.kubernetes, certificate_authority=None)
    mint = [*jailed, *MINT, f"--service-account-namespace={kube.namespace}"]
    assert "install ca-certificates" in run(*mint, env=NO_VARIABLE, status=1)
    put(root, bundle, world.proxy.authority.certificate.read_text())
    assert "SSL certificate problem" in run(*mint, env=NO_VARIABLE, status=1)
    put(root, bundle, world.kubernetes.authority.certificate.read_text())
    run(*mint, env=NO_VARIABLE)
    assert (root / "work/token").read_text()


def test_an_https_proxy_is_verified_by_the_hosts_bundle_too(root, jailed, run, world, put):
    context = world.proxy.authority.issue("proxy", ["127.0.0.1"]).server_context()

    class OverTls(Handler):
        do_CONNECT = Handler.serve

        def setup(self):
            self.request = context.wrap_socket(self.request, server_side=True)
            super().setup()

    put(root, RHEL_BUNDLE, world.proxy.authority.certificate.read_text())
    with Server(lambda _: Response(418), OverTls) as proxy:
        url = proxy.url.replace("http:", "https:")
        simple_kubeconfig(root / "work/config", world.kubernetes, certificate_authority=None, proxy_url=url)
        said = run(*jailed, *MINT, "--service-account-namespace=any", env=NO_VARIABLE, status=1)
    assert "the proxy answered with status 418" in said


def test_it_finds_hosts_by_dns(root, unshare, run, world, put):
    put(root, "/etc/resolv.conf", "nameserver 127.0.0.1\n")
    put(root, "/etc/nsswitch.conf", "hosts: files myhostname resolve [!UNAVAIL=return] dns\n")  # Two are not bundled.
    simple_kubeconfig(
        root / "work/config", world.kubernetes, server="http://api.davit.test", certificate_authority=None
    )
    network = [*unshare("--net"), sys.executable, Path(__file__).with_name("private_network.py")]
    mint = ["unshare", f"--root={root}", "--wd=/work", "davit", *MINT, "--service-account-namespace=any"]
    direct = {"NO_PROXY": "api.davit.test", "no_proxy": "api.davit.test"}
    assert "a request came for api.davit.test" in run(*network, *mint, env=direct, status=1)


def test_it_starts_by_any_path_and_loads_only_its_own_libraries(root, run):
    version = run(ROOT / "bin/davit", "--version")
    assert run("./davit", "--version", cwd=root / "usr/bin") == version
    assert run("../bin/davit", "--version", cwd=root / HOME / "lib") == version
    loaded = re.findall("calling init: (.*)", run(root / "usr/bin/davit", "--version", env={"LD_DEBUG": "files"}))
    assert loaded and all(Path(library).resolve().is_relative_to(root / HOME) for library in loaded)


def test_an_exec_plugin_gets_the_same_environment_as_from_a_plain_davit(root, run, world, kube, tmp_path):
    version = "client.authentication.k8s.io/v1"
    reply = json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": {"token": world.kubernetes.token}})
    script = 'env >environment; cat /proc/$PPID/comm >parent; echo "$0"'
    plugin = {"apiVersion": version, "command": "sh", "args": ["-c", script, reply], "interactiveMode": "Never"}
    simple_kubeconfig(tmp_path / "config", world.kubernetes, {"exec": plugin})

    def seen_from(davit):
        run(davit, *MINT, f"--service-account-namespace={kube.namespace}", env={"LD_LIBRARY_PATH": "/my/own"})
        return (tmp_path / "environment").read_text(), (tmp_path / "parent").read_text()

    environment, parent = seen_from(root / "usr/bin/davit")
    assert "LD_LIBRARY_PATH=/my/own\n" in environment and parent == "davit\n"
    assert (environment, parent) == seen_from(ROOT / "bin/davit")


def test_the_launcher_copied_out_of_its_folder_says_what_to_do(unpacked, run):
    run("cp", unpacked / "bin/davit", ".")
    assert "link to its bin/davit" in run("./davit", status=1)


def test_every_library_comes_with_its_copyright_file(unpacked, run):
    bundled = unpacked / "share/doc/davit/bundled"
    packages = [line.split()[0] for line in (bundled / "packages.txt").read_text().splitlines()[1:]]
    assert all((bundled / name / "copyright").read_text() for name in packages)
    credited = {Path(path).name for path in run("dpkg-query", "--listfiles", *packages).splitlines()}
    libraries = {path.name for path in (unpacked / "lib").glob("*.so*")}
    assert "libc.so.6" in libraries and libraries <= credited
    assert (bundled / "common-licenses/LGPL-2.1").is_file()
