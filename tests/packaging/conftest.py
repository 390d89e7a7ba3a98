"""These tests use what `make package` has put into dist/, away from the checkout."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import ROOT, merged
from harness.fixtures import *  # noqa: F403
from sandbox.wait import DEADLINE


@pytest.fixture(scope="session")
def package():
    """Finds the package whose name has an ending. dist/ may also hold older versions, which SHA256SUMS leaves out."""
    sums = ROOT / "dist/SHA256SUMS"
    if not sums.exists():
        pytest.fail(f"{sums} is missing; run 'make package'", pytrace=False)
    return lambda ending: next(ROOT / "dist" / name for name in sums.read_text().split() if name.endswith(ending))


@pytest.fixture
def run(world, tmp_path):
    """Runs any command with the sandbox's clouds and no cluster, and returns all that it printed."""

    def run_command(*command, status=0, env=None, cwd=tmp_path):
        __tracebackhide__ = True
        environment = merged(world.environment(cluster=False) | {"PATH": "/usr/bin:/bin"}, env or {})
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        done = subprocess.run(command, env=environment, cwd=cwd, timeout=2 * DEADLINE, **options)
        assert done.returncode == status, done.stdout
        return done.stdout

    return run_command


@pytest.fixture
def main_job(run, iam, ocm):
    """Has a davit apply and destroy the quickstart. It works in the folder that we know as `folder`."""

    def apply_and_destroy(davit, quickstart, folder, env=None):
        run(*davit, "apply", "-f", quickstart, "--yes", env=env)
        assert len(iam.role_names("demo")) == 11
        assert [cluster["name"] for cluster in ocm.list("/clusters")] == ["quickstart"]
        # The token comes from the cluster's OAuth server, over TLS.
        assert any(token in (folder / "quickstart.kubeconfig").read_text() for token in ocm.oauth.tokens)
        run(*davit, "destroy", "-f", quickstart, "--yes", env=env)
        assert iam.is_empty() and not ocm.list("/clusters")

    return apply_and_destroy


@pytest.fixture(scope="session")
def unshare():
    """Gives the words that start a command as a user, under more of unshare's flags. Only root can truly become one."""
    program = shutil.which("unshare")
    ways = [("--setuid", "--setgid")] if os.geteuid() == 0 else []

    def find(*flags, user=0):
        for user_flag, group_flag in [*ways, ("--map-user", "--map-group")]:
            words = [program, f"{user_flag}={user}", f"{group_flag}={user}"]
            probe = [*words, *("--root=/" if flag.startswith("--root=") else flag for flag in flags), "true"]
            if subprocess.run(probe, capture_output=True).returncode == 0:
                return [*words, *flags]
        return pytest.skip(f"unshare {' '.join(flags)} is allowed neither to this user nor in a user namespace")

    return find


@pytest.fixture
def put():
    """Writes a file at an absolute path within a root."""

    def write(root, path, text):
        file = root / Path(path).relative_to("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    return write


@pytest.fixture(autouse=True)
def files_are_readable_by_other_users():
    before = os.umask(0o022)
    yield
    os.umask(before)
