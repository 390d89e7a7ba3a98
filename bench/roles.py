"""ROSARoleConfigs from creation to Ready, with 100 ms added to each AWS, OCM and SSO request.

Each run has a new process, and empty clouds. The clock starts at the first create, and takes in davit's logins; CAPA is
handed a token. CPU time leaves out the start of the process.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from bench import Options, peers
from bench.measure import Figures, Program, davit_run, print_table
from bench.tally import Tally
from sandbox import Json
from sandbox.iam import Iam
from sandbox.kube import Kube, condition
from sandbox.kubernetes import OPERATOR_NAMESPACE
from sandbox.manifests import prefix_of, role_config
from sandbox.world import Sandbox

KIND = "ROSARoleConfig"
CONFIGS = 20
DELAY = 0.1
START_SECONDS = 3


def run(options: Options) -> None:
    cases = defaultdict(list)
    with Sandbox() as sandbox:

        def capa() -> list[str]:
            # With more workers it writes one object's issuer into another's roles, and does not finish.
            return [*peers.capa(sandbox, options.peers["capa"]), "--awscluster-concurrency=1"]

        for count in sorted({1, *(max(1, round(size * CONFIGS)) for size in options.sizes)}):
            for turn in range(options.runs):
                cases[f"{count}, davit"].append(_measure(sandbox, count, davit_run))
                if count > 2:
                    lifted = partial(davit_run, "--aws-rate-limit", "10000")
                    cases[f"{count}, davit with no rate limit"].append(_measure(sandbox, count, lifted))
                if "capa" in options.peers and (count == 1 or turn == 0):  # 20 take it minutes.
                    cases[f"{count}, CAPA"].append(_measure(sandbox, count, capa))
    print_table("ROSARoleConfigs", cases)


def _measure(sandbox: Sandbox, count: int, command: Callable[[], list[str]]) -> Figures:
    kube = Kube(sandbox.kubernetes.api)
    sandbox.reset()
    sandbox.aws.warm_up()
    with Program(sandbox, command()) as program, Tally(kube, KIND, _is_ready) as ready:
        time.sleep(START_SECONDS)
        sandbox.traffic.delay = DELAY
        cpu_before, start = program.cpu_seconds(), time.monotonic()
        kube.apply_all(role_config(f"roles-{index}", oidcProviderType="Managed") for index in range(count))
        ready.wait_for(count, program.check_alive)
        figures = {
            "Seconds to Ready": time.monotonic() - start,
            "Outside requests": len(sandbox.traffic.calls()),
            "CPU seconds": program.cpu_seconds() - cpu_before,
            "Peak RSS, MiB": program.mib("VmHWM"),
        }
    iam = Iam(sandbox.aws.client("iam"))
    figures["With wrong roles"] = sum(not _is_right(iam, config) for config in kube.list(KIND))
    kube.clean_up()
    if kube.find("Secret", "rosa-creds-secret", OPERATOR_NAMESPACE):  # CAPA's, which davit would use too.
        kube.delete("Secret", "rosa-creds-secret", OPERATOR_NAMESPACE)
    return figures


def _is_ready(config: Json) -> bool:
    return condition(config, "RosaRoleConfigReady").get("status") == "True"


def _is_right(iam: Iam, config: Json) -> bool:
    roles = iam.roles(prefix_of(config))
    trusting = [role for role in roles if config["status"]["oidcProviderARN"] in str(role["trustPolicy"])]
    return (len(roles), len(trusting)) == (11, 8) and all(role["attachedPolicies"] for role in roles)
