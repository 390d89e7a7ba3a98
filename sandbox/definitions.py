"""Which CRDs the sandbox installs."""

import os
from functools import cache

from sandbox import ROOT, UPSTREAM, Json, SandboxError
from sandbox.kube import Kube, Resource, condition, read_manifests
from sandbox.wait import eventually


@cache
def own() -> dict[str, Json]:
    """The ones that davit ships and the slim ones for other projects' kinds, by name."""
    files = [*(ROOT / "deploy/crds").glob("*.yaml"), *(ROOT / "sandbox/crds").glob("*.yaml")]
    return {crd["metadata"]["name"]: crd for file in sorted(files) for crd in read_manifests(file)}


@cache
def upstream() -> dict[str, Json]:
    files = sorted(UPSTREAM.glob("*/crds/*.yaml"))
    if not files:
        raise SandboxError(f"upstream's CRDs are not in {UPSTREAM}")
    return {crd["metadata"]["name"]: crd for file in files for crd in read_manifests(file)}


def selected() -> dict[str, Json]:
    match os.environ.get("SANDBOX_CRDS") or "own":
        case "own":
            return own()
        case "upstream":
            return {name: upstream().get(name, crd) for name, crd in own().items()}
        case other:
            raise SandboxError(f"SANDBOX_CRDS is own or upstream, not {other!r}")


def resource_of(crd: Json) -> Resource:
    spec = crd["spec"]
    stored = next(version["name"] for version in spec["versions"] if version["storage"])
    return Resource(f"{spec['group']}/{stored}", spec["names"]["plural"], spec["scope"] == "Namespaced")


def install(kube: Kube, crds: list[Json]) -> None:
    """Returns once each kind can be used."""
    kube.apply_all(crds)
    for crd in crds:
        wait_until_served(kube, crd)


def wait_until_served(kube: Kube, crd: Json) -> None:
    name, kind = crd["metadata"]["name"], crd["spec"]["names"]["kind"]
    eventually(lambda: condition(kube.get("CustomResourceDefinition", name), "Established")["status"] == "True", name)
    eventually(lambda: kube.api.resource(kind, resource_of(crd).api_version), f"{name} to be discovered")
