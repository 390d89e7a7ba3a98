"""clusters: creation, the states that follow, changes and removal."""

import copy
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

from sandbox import Json
from sandbox.ocm import cluster_rules as rules
from sandbox.ocm.api import Api, flag, identify, lookup, timestamp
from sandbox.ocm.errors import require
from sandbox.ocm.oidc import OidcConfigs
from sandbox.ocm.schema import merge
from sandbox.ocm.versions import Versions
from sandbox.web import Request

BASE_DOMAIN = "clusters.example.test"

# Each state on the way up, with the fraction of the installation at which it ends.
INSTALLATION = (("validating", 0.1), ("waiting", 0.2), ("pending", 0.3), ("installing", 1.0))
SEARCHABLE = (
    *("id", "name", "external_id", "state", "product.id", "region.id", "hypershift.enabled", "creation_timestamp"),
    *("properties.*", "aws.account_id", "aws.sts.*"),
)


@dataclass
class Cluster:
    body: Json  # As GET shows it.
    since: float = field(default_factory=time.monotonic)  # When installation, or removal, began.
    pinned: bool = False

    @property
    def id(self) -> str:
        return str(self.body["id"])

    @property
    def state(self) -> str:
        return str(self.body["state"])

    @property
    def domain(self) -> str:
        return f"{self.body['domain_prefix']}.{self.body['dns']['base_domain']}"

    @property
    def has_external_auth(self) -> bool:
        return bool(self.body["external_auth_config"].get("enabled"))

    def enter(self, state: str, **status: str) -> None:
        self.body["state"] = state
        self.body["status"] = {"kind": "ClusterStatus", "id": self.id, "state": state, "description": ""} | status
        if state == "ready":
            self.body["api"]["url"] = f"https://api.{self.domain}:443"
            self.body["console"] = {"url": f"https://console-openshift-console.apps.rosa.{self.domain}"}


class Clusters:
    def __init__(self, api: Api, versions: Versions, oidc_configs: OidcConfigs) -> None:
        self.install_seconds = 2.0  # Set either to math.inf to keep clusters on their way, and to 0 to let them arrive.
        self.uninstall_seconds = 0.8
        self.on_create: list[Callable[[Cluster, Json], None]] = []  # Given the new cluster and the request's body.
        self.clusters: dict[str, Cluster] = {}
        self._api = api
        self._versions = versions
        self._oidc_configs = oidc_configs

        oidc_configs.is_in_use = lambda id: any(
            cluster.body["aws"]["sts"]["oidc_config"]["id"] == id for cluster in self.clusters.values()
        )
        api.before_each.append(self._advance)
        api.collection("/clusters", "Cluster", lambda _: (each.body for each in self.clusters.values()), SEARCHABLE)
        api.route("POST /clusters", self._create, rules.CREATE, ("dryRun",))
        api.route("GET /clusters/{id}", lambda _, id: self.find(id).body)
        api.route("PATCH /clusters/{id}", self._update, rules.UPDATE)
        api.route("DELETE /clusters/{id}", self._delete, parameters=("best_effort", "dry_run"))
        api.route("GET /clusters/{id}/status", lambda _, id: self.find(id).body["status"])
        api.route("GET /clusters/{id}/delete_protection", lambda _, id: self.find(id).body["delete_protection"])
        api.route("PATCH /clusters/{id}/delete_protection", self._protect, {"enabled!": bool})

    def find(self, id: str) -> Cluster:
        return lookup(self.clusters, id, "Cluster")

    def ready(self, id: str) -> Cluster:
        """For the endpoints that only a ready cluster has."""
        cluster = self.find(id)
        require(cluster.state == "ready", f"Cluster '{id}' is not ready: it is in state '{cluster.state}'")
        return cluster

    def set_state(self, id: str, state: str, **status: str) -> None:
        """Puts a cluster in a state until it is deleted: set_state(id, "error", provision_error_code="OCM3055")."""
        with self._api.lock:
            self.find(id).enter(state, **status)
            self.find(id).pinned = True

    def remove(self, id: str) -> None:
        """Makes a cluster vanish, as if someone else had deleted it a while ago."""
        with self._api.lock:
            del self.clusters[id]

    def _advance(self) -> None:
        for cluster in list(self.clusters.values()):
            elapsed = time.monotonic() - cluster.since
            if cluster.pinned:
                continue
            if cluster.state == "uninstalling" and elapsed >= self.uninstall_seconds:
                self.remove(cluster.id)
            elif cluster.state in dict(INSTALLATION):
                cluster.enter(next((s for s, end in INSTALLATION if elapsed < end * self.install_seconds), "ready"))

    def _create(self, request: Request) -> Json | None:
        wanted = request.json()
        rules.check_new(wanted)
        version = self._installable_version(wanted)
        oidc_id = wanted["aws"]["sts"]["oidc_config"]["id"]
        require(oidc_id in self._oidc_configs.configs, f"OIDC config '{oidc_id}' not found")
        taken = any(cluster.body["name"] == wanted["name"] for cluster in self.clusters.values())
        require(not taken, f"A cluster named '{wanted['name']}' already exists in the organization")
        if flag(request, "dryRun"):
            return None

        cluster = Cluster(_with_defaults(request.json(), version, self._oidc_configs.find(oidc_id)))
        cluster.enter(INSTALLATION[0][0])
        for hook in self.on_create:
            hook(cluster, wanted)
        self.clusters[cluster.id] = cluster
        return cluster.body

    def _installable_version(self, wanted: Json) -> Json:
        id = wanted["version"]["id"]
        version = self._versions.versions.get(id, {})
        require(version.get("enabled"), f"Version '{id}' is not supported")
        require(version["hosted_control_plane_enabled"], f"Version '{id}' does not support hosted control planes")
        require(not (wanted.get("channel") and "channel_group" in wanted["version"]), "Give a channel or its group")
        group = wanted.get("channel", "").partition("-")[0] or wanted["version"].get("channel_group", "stable")
        require(group == version["channel_group"], f"Version '{id}' is not in channel group '{group}'")
        _check_channel(wanted, version)
        return version

    def _update(self, request: Request, id: str) -> Json:
        patch = request.json()
        cluster = self.find(id) if patch.keys() <= {"kind", "properties"} else self.ready(id)
        changed = copy.deepcopy(cluster.body)
        merge(changed, patch, rules.UPDATE)
        rules.check_changeable(changed)
        _check_channel(patch, changed["version"])
        if group := patch.get("channel", "").partition("-")[0] or patch.get("version", {}).get("channel_group"):
            changed["version"] = self.version_in_group(changed["version"]["raw_id"], group)
        cluster.body = changed
        return changed

    def version_in_group(self, raw_id: str, group: str) -> Json:
        versions = self._versions.versions.values()
        found = [each for each in versions if (each["raw_id"], each["channel_group"]) == (raw_id, group)]
        require(found, f"Version '{raw_id}' is not in channel group '{group}'")
        return copy.deepcopy(found[0])

    def _delete(self, request: Request, id: str) -> None:
        cluster = self.find(id)
        flag(request, "best_effort")
        require(not cluster.body["delete_protection"]["enabled"], f"Cluster '{id}' has delete protection enabled")
        require(cluster.state != "uninstalling", f"Cluster '{id}' is already uninstalling")
        if not flag(request, "dry_run"):
            cluster.enter("uninstalling")
            cluster.since, cluster.pinned = time.monotonic(), False

    def _protect(self, request: Request, id: str) -> Json:
        protection: Json = request.json()
        self.find(id).body["delete_protection"] = protection
        return protection


def _check_channel(request: Json, version: Json) -> None:
    channel = request.get("channel")
    require(not channel or channel in version["available_channels"], f"Channel '{channel}' is not available")


def _with_defaults(body: Json, version: Json, oidc_config: Json) -> Json:
    """The cluster as OCM stores it: what was asked for, and all that OCM fills in."""
    body |= identify("Cluster", "/clusters")
    body.pop("control_plane", None)  # Log forwarders and ingresses are collections of their own.
    body.pop("ingresses", None)
    defaults: Json = {
        "domain_prefix": body["name"] if len(body["name"]) <= 15 else f"c{body['id'][:14]}",
        "external_auth_config": {"enabled": False},
        "fips": False,
        "etcd_encryption": False,
    }
    nodes = body.get("nodes", {})
    size = {} if "autoscale_compute" in nodes else {"compute": 2}
    body["aws"].setdefault("ec2_metadata_http_tokens", "optional")
    body["aws"]["sts"] |= {"enabled": True, "oidc_config": oidc_config, "oidc_endpoint_url": oidc_config["issuer_url"]}
    filled_in: Json = {
        "external_id": str(uuid.uuid4()),
        "creation_timestamp": timestamp(),
        "version": copy.deepcopy(version),
        "openshift_version": version["raw_id"],
        "dns": {"base_domain": f"{body['id'][:4]}.{BASE_DOMAIN}"},
        "api": {"listening": "external"} | body.get("api", {}),
        "network": rules.DEFAULT_NETWORK | body.get("network", {}),
        "nodes": {"compute_machine_type": {"kind": "MachineTypeLink", "id": "m5.xlarge"}} | size | nodes,
        "delete_protection": {"enabled": False},
    }
    return defaults | body | filled_in
