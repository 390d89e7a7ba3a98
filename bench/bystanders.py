"""What other people's Secrets and ConfigMaps cost davit, in the very namespaces where it watches those kinds."""

import time
from concurrent.futures import ThreadPoolExecutor

from bench import Options
from bench.cloud_config import install_example
from bench.measure import ALL_CONTROLLERS, Figures, Program, davit_run, print_table
from sandbox.hosted import MANAGER, Hosted
from sandbox.kube import Kube
from sandbox.manifests import manifest, secret
from sandbox.wait import eventually
from sandbox.world import Sandbox

BYSTANDERS = 10_000
TEXT = "x" * 50_000
SETTLE_SECONDS = 3


def run(options: Options) -> None:
    cases: dict[str, list[Figures]] = {}
    with Sandbox() as sandbox:
        kube = install_example(sandbox).kube
        # A hosted control plane makes davit watch both kinds in every namespace.
        hosted = Hosted(kube.namespace)
        hosted.install(kube)
        made = 0
        for count in [0, *(round(size * BYSTANDERS) for size in sorted(options.sizes))]:
            with Program(sandbox, davit_run(*ALL_CONTROLLERS)) as program:
                eventually(lambda: kube.find("Deployment", MANAGER, hosted.home), "the hosted control plane")
                time.sleep(SETTLE_SECONDS)
                with ThreadPoolExecutor(4) as pool:
                    list(pool.map(lambda index: _create(kube, hosted.home, index), range(made, count)))
                made = count
                time.sleep(SETTLE_SECONDS)
                figures = {"Peak RSS as they arrive, MiB": program.mib("VmHWM")}
            with Program(sandbox, davit_run(*ALL_CONTROLLERS)) as program:
                time.sleep(SETTLE_SECONDS)
                cases[f"{count:,}"] = [figures | {"Peak RSS after a restart, MiB": program.mib("VmHWM")}]
    print_table("Secrets and ConfigMaps of 50 kB", cases)


def _create(kube: Kube, namespace: str, index: int) -> None:
    name, metadata = f"other-{index}", {"namespace": namespace}
    config_map = manifest("v1", "ConfigMap", name, metadata, data={"text": TEXT})
    kube.create(secret(name, metadata, text=TEXT) if index % 2 else config_map)
