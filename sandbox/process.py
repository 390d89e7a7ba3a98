"""Child processes that log to a file and never outlive us."""

import signal
import socket
import subprocess
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

# The kernel sends the parent-death signal when the *thread* that made the child ends, so one lasting thread makes all.
_parent = ThreadPoolExecutor(max_workers=1)


def spawn(command: Sequence[str], log: Path, environment: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """Starts a command that appends to log, is deaf to the terminal's Ctrl-C, and dies even if we get SIGKILL."""
    with log.open("ab") as output:
        return _parent.submit(
            lambda: subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *command],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        ).result()


def stop(child: subprocess.Popen[bytes], grace: float = 0) -> int:
    """Gives the child grace seconds after SIGTERM, kills it if it is still there, and returns its status."""
    if grace:
        child.send_signal(signal.SIGTERM)
        try:
            return child.wait(grace)
        except subprocess.TimeoutExpired:
            pass
    child.kill()
    return child.wait()


def free_ports(count: int) -> list[int]:
    """Distinct loopback ports that were free a moment ago, for programs that cannot be told to use port 0."""
    with ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def tail(log: Path, lines: int = 15) -> str:
    return "\n".join(log.read_text(errors="replace").splitlines()[-lines:])
