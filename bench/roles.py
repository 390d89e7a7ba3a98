"""ROSARoleConfigs from creation to Ready, with 100 ms added to each AWS, OCM and SSO request.

Each run has a new `davit run`, and empty clouds. The clock starts at the first create, and takes in davit's logins.
CPU time leaves out the start of the process.
"""

import time

from bench.measure import Figures, cpu_seconds, peak_rss_mib, print_table
from sandbox import Json, SandboxError
from sandbox.davit import Operator
from sandbox.iam import Iam
from sandbox.kube import Kube, condition
from sandbox.manifests import prefix_of, role_config
from sandbox.wait import eventually
from sandbox.world import Sandbox

KIND = "ROSARoleConfig"
DELAY = 0.1
TIMEOUT = 300

# How many objects, and davit's flags. All are in one AWS account, so davit's own rate limit sets the pace of 20.
CASES: dict[str, tuple[int, list[str]]] = {
    "1": (1, []),
    "20 at once": (20, []),
    "20 at once, rate limit lifted": (20, ["--aws-rate-limit", "10000"]),
}


def run(sandbox: Sandbox, runs: int) -> None:
    results = {name: [_measure(sandbox, *case) for _ in range(runs)] for name, case in CASES.items()}
    print_table("ROSARoleConfigs", results)


def _measure(sandbox: Sandbox, count: int, flags: list[str]) -> Figures:
    kube = Kube(sandbox.kubernetes.api)
    sandbox.reset()
    sandbox.aws.warm_up()
    with Operator(flags, sandbox.environment(), sandbox.directory / "davit.log") as operator:
        _wait_until_working(kube)
        sandbox.traffic.delay = DELAY
        cpu_before, start = cpu_seconds(operator.process.pid), time.monotonic()
        kube.apply_all(role_config(f"roles-{index}") for index in range(count))
        configs = _wait_until_ready(kube)
        figures = {
            "Seconds to Ready": time.monotonic() - start,
            "Outside requests": len(sandbox.traffic.calls()),
            "CPU seconds": cpu_seconds(operator.process.pid) - cpu_before,
            "Peak RSS, MiB": peak_rss_mib(operator.process.pid),
        }
    _verify(Iam(sandbox.aws.client("iam")), configs)
    kube.clean_up()
    return figures


def _wait_until_working(kube: Kube) -> None:
    """A paused object shows that davit is up, and warms nothing that talks to the clouds."""
    kube.apply(role_config("probe", metadata={"annotations": {"cluster.x-k8s.io/paused": ""}}))
    eventually(lambda: condition(kube.get(KIND, "probe"), "Paused"), "davit to start")
    kube.clean_up()


def _wait_until_ready(kube: Kube) -> list[Json]:
    deadline = time.monotonic() + TIMEOUT
    while time.monotonic() < deadline:
        configs = kube.list(KIND)
        if all(condition(config, "Ready").get("status") == "True" for config in configs):
            return configs
        time.sleep(0.02 if len(configs) == 1 else 0.1)  # Looking takes CPU time from what is measured.
    raise SandboxError(f"not everything was Ready after {TIMEOUT} s")


def _verify(iam: Iam, configs: list[Json]) -> None:
    """A fast wrong answer is no result."""
    for config in configs:
        roles = iam.roles(prefix_of(config))
        trusting = [role for role in roles if config["status"]["oidcProviderARN"] in str(role["trustPolicy"])]
        if (len(roles), len(trusting)) != (11, 8) or not all(role["attachedPolicies"] for role in roles):
            raise SandboxError(f"{config['metadata']['name']} is Ready, but its roles are wrong")
