"""scripts/sandbox: runs one command in a new sandbox and exits with its status."""

import os
import signal
import subprocess
import sys

from sandbox.process import stop
from sandbox.world import Sandbox, run_main


def main(command: list[str]) -> int:
    if command[:1] in (["-h"], ["--help"]):
        print("usage: scripts/sandbox [COMMAND [ARG...]]\nRuns COMMAND, or a shell, in a sandbox: see docs/sandbox.md.")
        return 0
    with Sandbox() as sandbox:
        sandbox.start_everything()
        if not command:
            print("The sandbox is up. Try 'davit run &' and 'kubectl apply -f examples/quickstart.yaml'.")
            command = [os.environ.get("SHELL", "bash")]
        return run(command, sandbox.environment())


def run(command: list[str], environment: dict[str, str]) -> int:
    try:
        child = subprocess.Popen(command, env=environment)
    except OSError as error:
        print(f"sandbox: {command[0]}: {error.strerror}", file=sys.stderr)
        return 127 if isinstance(error, FileNotFoundError) else 126
    if sys.stdin.isatty():
        # The terminal sends Ctrl-C to the command too, and what it means is for the command to decide.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        status = child.wait()
    finally:
        stop(child, grace=10)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    run_main(lambda: main(sys.argv[1:]))
