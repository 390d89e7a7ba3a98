"""external_auth_config/external_auths: a cluster's one OIDC provider. A client's secret goes in and never comes out."""

import copy
import re
from collections import defaultdict

from sandbox import Json
from sandbox.ocm.api import Api, identify, lookup
from sandbox.ocm.clusters import Clusters
from sandbox.ocm.errors import require
from sandbox.ocm.schema import Shape, merge, resource
from sandbox.web import Request

CLIENT: Shape = {"id!": str, "secret": str, "component!": {"name!": str, "namespace!": str}, "extra_scopes": [str]}
MAPPINGS: Shape = {
    "username": {"claim": str, "prefix": str, "prefix_policy": ("", "NoPrefix", "Prefix")},
    "groups": {"claim": str, "prefix": str},
}
PROVIDER = resource(
    "ExternalAuth",
    {
        "id!": str,
        "issuer!": {"url!": re.compile(r"https://\S+"), "audiences!": [str], "ca": str},
        "clients": [CLIENT],
        "claim": {"mappings": MAPPINGS, "validation_rules": [{"claim!": str, "required_value!": str}]},
    },
)


class ExternalAuths:
    def __init__(self, api: Api, clusters: Clusters) -> None:
        self.providers: dict[str, dict[str, Json]] = defaultdict(dict)  # By cluster id, then by name; with secrets.
        self._clusters = clusters

        path = "/clusters/{id}/external_auth_config/external_auths"
        api.collection(path, "ExternalAuth", lambda _, id: map(_shown, self._of(id).values()))
        api.route(f"POST {path}", self._create, PROVIDER)
        api.route(f"GET {path}/{{id}}", lambda _, *ids: _shown(self._find(*ids)))
        api.route(f"PATCH {path}/{{id}}", self._update, PROVIDER)
        api.route(f"DELETE {path}/{{id}}", self._delete)

    def _of(self, cluster_id: str) -> dict[str, Json]:
        require(self._clusters.ready(cluster_id).has_external_auth, "External authentication is not enabled")
        return self.providers[cluster_id]

    def _find(self, cluster_id: str, id: str) -> Json:
        return lookup(self._of(cluster_id), id, "External authentication provider")

    def _create(self, request: Request, cluster_id: str) -> Json:
        providers, wanted = self._of(cluster_id), request.json()
        require(not providers, "A cluster can have only one external authentication provider")
        collection = f"/clusters/{cluster_id}/external_auth_config/external_auths"
        providers[wanted["id"]] = wanted | identify("ExternalAuth", collection, wanted["id"])
        return _shown(providers[wanted["id"]])

    def _update(self, request: Request, cluster_id: str, id: str) -> Json:
        provider, patch = self._find(cluster_id, id), request.json()
        require(patch["id"] == id, "A provider's id cannot change")
        merge(provider, patch, PROVIDER)
        return _shown(provider)

    def _delete(self, _: Request, cluster_id: str, id: str) -> None:
        self._find(cluster_id, id)
        del self.providers[cluster_id][id]


def _shown(provider: Json) -> Json:
    shown = copy.deepcopy(provider)
    for client in shown.get("clients", []):
        client["type"] = "confidential" if client.pop("secret", "") else "public"
    return shown
