"""bin/davit as a child process."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from sandbox import ROOT, SandboxError
from sandbox.process import spawn, stop
from sandbox.wait import DEADLINE, eventually


def binary() -> str:
    path = Path(os.environ.get("SANDBOX_DAVIT", ROOT / "bin" / "davit"))
    if not path.exists():
        raise SandboxError(f"{path} is missing; run 'make build'")
    return str(path)


class Operator:
    """`davit run`, started at once. Its stdout and stderr go to one log, which lasts across restarts."""

    def __init__(self, flags: Sequence[str], environment: Mapping[str, str], log_file: Path) -> None:
        self.flags = list(flags)
        self.environment = dict(environment)
        self.log_file = log_file
        self.process = self._spawn()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def log(self) -> str:
        return self.log_file.read_text(errors="replace")

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def wait_for_log(self, text: str) -> None:
        eventually(lambda: text in self.log, f"{text!r} in davit's log")

    def kill(self) -> None:
        """SIGKILL: davit gets no chance to tidy up."""
        stop(self.process)

    def stop(self, number: signal.Signals = signal.SIGTERM) -> int:
        """Asks for a clean shutdown, and returns the exit status."""
        self.process.send_signal(number)
        return self.wait()

    def wait(self) -> int:
        return self.process.wait(DEADLINE)

    def restart(self) -> None:
        """Kills it if it still runs, and starts it again."""
        self.kill()
        self.process = self._spawn()

    def _spawn(self) -> subprocess.Popen[bytes]:
        return spawn([binary(), "run", *self.flags], self.log_file, self.environment)
