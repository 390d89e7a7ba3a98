"""For the few things that davit, or libc, reads from a fixed path."""

import shlex
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from sandbox.davit import binary
from sandbox.process import spawn, stop


@contextmanager
def run_with_mounts(mounts, flags, environment):
    """`davit run`, in a mount namespace of its own in which each path of `mounts` is replaced."""
    binds = " && ".join(shlex.join(["mount", "--bind", str(source), path]) for path, source in mounts.items())
    isolated = ["unshare", "--map-root-user", "--mount", "sh", "-c", f'{binds} && exec "$@"', "sh"]
    if subprocess.run([*isolated, "true"], capture_output=True).returncode:
        pytest.skip("this system allows no mount namespace")
    with tempfile.NamedTemporaryFile() as log:
        process = spawn([*isolated, binary(), "run", *flags], Path(log.name), environment)
        try:
            yield
        finally:
            stop(process)
            print(log.read().decode())
