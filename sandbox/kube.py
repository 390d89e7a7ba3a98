"""A small Kubernetes client. Objects are plain dicts, and kinds go by name: kube.get("Secret", "creds")."""

import base64
import builtins
import http.client
import json
import ssl
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import yaml

from sandbox import Json
from sandbox.wait import DEADLINE, eventually

MANAGER = "sandbox"
APPLY = "application/apply-patch+yaml"
MERGE_PATCH = "application/merge-patch+json"


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status}: {message}")
        self.status = status


class NotFound(ApiError, LookupError):
    """A LookupError, so that eventually() reads it as "not yet"."""


@dataclass(frozen=True)
class Resource:
    api_version: str
    plural: str
    namespaced: bool

    def path(self, namespace: str | None, name: str = "") -> str:
        root = "/apis/" if "/" in self.api_version else "/api/"
        scope = f"/namespaces/{namespace}" if self.namespaced and namespace else ""
        return f"{root}{self.api_version}{scope}/{self.plural}" + (f"/{quote(name, safe='')}" if name else "")


class Api:
    """Requests and discovery, over one kept connection for each thread."""

    def __init__(self, port: int, authority: Path, token: str) -> None:
        self._port = port
        self._context = ssl.create_default_context(cafile=authority)
        self._token = token
        self._local = threading.local()
        self._resources: dict[str, builtins.list[Resource]] = {}

    def request(self, method: str, path: str, body: object = None, content_type: str = "application/json") -> Any:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": content_type}
        payload = None if body is None else json.dumps(body, default=str).encode()
        reused = hasattr(self._local, "connection")
        if not reused:
            self._local.connection = http.client.HTTPSConnection(
                "127.0.0.1", self._port, timeout=DEADLINE, context=self._context
            )
        try:
            self._local.connection.request(method, path, payload, headers)
            response = self._local.connection.getresponse()
            text = response.read().decode()
        except (OSError, http.client.HTTPException):
            self._local.connection.close()
            del self._local.connection
            if not reused:
                raise
            return self.request(method, path, body, content_type)  # The server closes connections that sit idle.
        reply = json.loads(text) if response.headers.get_content_type() == "application/json" else text
        if response.status >= 400:
            message = reply.get("message", text) if isinstance(reply, dict) else text
            raise (NotFound if response.status == 404 else ApiError)(response.status, message)
        return reply

    def watch(self, path: str, version: str) -> Iterator[Json]:
        """The events of a collection after a version, until the server ends the watch."""
        with closing(http.client.HTTPSConnection("127.0.0.1", self._port, context=self._context)) as connection:
            headers = {"Authorization": f"Bearer {self._token}"}
            connection.request("GET", f"{path}?watch=true&resourceVersion={version}", headers=headers)
            yield from map(json.loads, connection.getresponse())

    def resource(self, kind: str, api_version: str = "") -> Resource:
        """The preferred version of a kind, unless api_version says which."""
        for discover in (False, True):
            if discover:
                self._discover()
            for resource in self._resources.get(kind, []):
                if api_version in ("", resource.api_version):
                    return resource
        raise NotFound(404, f"the API server does not serve {kind} {api_version}")

    def _discover(self) -> None:
        groups = self.request("GET", "/apis")["groups"]
        found: dict[str, builtins.list[Resource]] = {}
        for version in ["v1", *(version["groupVersion"] for group in groups for version in group["versions"])]:
            try:
                entries = self.request("GET", "/api/v1" if version == "v1" else f"/apis/{version}")["resources"]
            except NotFound:
                continue  # Its last CRD has just gone.
            for entry in entries:
                if "/" not in entry["name"]:
                    found.setdefault(entry["kind"], []).append(Resource(version, entry["name"], entry["namespaced"]))
        self._resources = found


class Kube:
    """Works in one namespace unless told otherwise, and remembers what it made so that clean_up() can remove it."""

    def __init__(self, api: Api, namespace: str = "default") -> None:
        self.api = api
        self.namespace = namespace
        self.namespaces = {namespace}  # Every one that it has written to.
        self._made: set[str] = set()

    def apply(self, manifest: Json, dry_run: bool = False) -> Json:
        """Server-side apply. As with kubectl, a status in the manifest is dropped where it is a subresource."""
        path = self._path_of(manifest)
        query = {"fieldManager": MANAGER, "force": "true"} | ({"dryRun": "All"} if dry_run else {})
        applied: Json = self.api.request("PATCH", f"{path}?{urlencode(query)}", manifest, APPLY)
        return applied if dry_run else self._remember(applied)

    def apply_all(self, manifests: Iterable[Json]) -> builtins.list[Json]:
        return [self.apply(manifest) for manifest in manifests]

    def create(self, manifest: Json, manager: str = MANAGER) -> Json:
        """A plain POST, which is how most other controllers write."""
        collection = self._path_of(manifest).rpartition("/")[0]
        return self._remember(self.api.request("POST", f"{collection}?fieldManager={manager}", manifest))

    def create_namespace(self, name: str, labels: dict[str, str] | None = None) -> str:
        self.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels or {}}})
        return name

    def get(self, kind: str, name: str, namespace: str | None = None) -> Json:
        """Raises NotFound."""
        found: Json = self.api.request("GET", self._path(kind, name, namespace))
        return found

    def find(self, kind: str, name: str, namespace: str | None = None) -> Json | None:
        path = self._path(kind, name, namespace)
        try:
            found: Json = self.api.request("GET", path)
        except NotFound:
            return None
        return found

    def list(self, kind: str, namespace: str | None = None, labels: str = "") -> builtins.list[Json]:
        """With namespace="", in all namespaces."""
        path = f"{self._path(kind, '', namespace)}?{urlencode({'labelSelector': labels})}"
        return [{"kind": kind} | item for item in self.api.request("GET", path)["items"]]

    def patch(self, kind: str, name: str, patch: Json, namespace: str | None = None) -> Json:
        """A merge patch, in which None removes a field."""
        patched: Json = self.api.request("PATCH", self._path(kind, name, namespace), patch, MERGE_PATCH)
        return patched

    def patch_status(self, kind: str, name: str, status: Json, namespace: str | None = None) -> Json:
        path = f"{self._path(kind, name, namespace)}/status"
        patched: Json = self.api.request("PATCH", path, {"status": status}, MERGE_PATCH)
        return patched

    def annotate(self, kind: str, name: str, annotations: Json, namespace: str | None = None) -> Json:
        return self.patch(kind, name, {"metadata": {"annotations": annotations}}, namespace)

    def delete(self, kind: str, name: str, namespace: str | None = None) -> None:
        """Asks for deletion, and does not wait for finalizers."""
        self.api.request("DELETE", self._path(kind, name, namespace))

    def secret(self, name: str, namespace: str | None = None) -> dict[str, str]:
        """A Secret's data, decoded."""
        data = self.get("Secret", name, namespace).get("data", {})
        return {key: base64.b64decode(value).decode() for key, value in data.items()}

    def events(self, name: str, namespace: str | None = None) -> builtins.list[Json]:
        """The Events about objects of this name."""
        return [event for event in self.list("Event", namespace) if event["involvedObject"].get("name") == name]

    def wait_for(
        self, kind: str, name: str, type: str, status: str = "True", reason: str = "", namespace: str | None = None
    ) -> Json:
        """Waits for a condition, and returns the object."""
        __tracebackhide__ = True

        def check() -> Json:
            found = self.get(kind, name, namespace)
            seen = condition(found, type)
            assert seen.get("status") == status and reason in ("", seen.get("reason")), found.get("status")
            return found

        return eventually(check, f"{kind} {name} to have {type}={status} {reason}".strip())

    def wait_gone(self, kind: str, name: str, namespace: str | None = None) -> None:
        __tracebackhide__ = True

        def check() -> bool:
            found = self.find(kind, name, namespace)
            assert found is None, found.get("status")
            return True

        eventually(check, f"{kind} {name} to be gone")

    def clean_up(self, also: Iterable[Resource] = ()) -> None:
        """Removes, finalizers or not, what it made and whatever its namespaces hold of the resources in `also`."""
        collections = {each.path(namespace) for each in also if each.namespaced for namespace in self.namespaces}
        for path in [*collections, *self._made]:
            try:
                reply = self.api.request("DELETE", path)
                for left in reply.get("items", [reply]):
                    if left["metadata"].get("finalizers") and left.get("kind") != "CustomResourceDefinition":
                        own_path = f"{path}/{left['metadata']['name']}" if path in collections else path
                        self.api.request("PATCH", own_path, {"metadata": {"finalizers": None}}, MERGE_PATCH)
            except NotFound:
                continue
        self._made.clear()

    def _remember(self, made: Json) -> Json:
        # A Namespace stays: without the controller manager its deletion never ends, and its name could not be reused.
        if made["kind"] == "Namespace":
            self.namespaces.add(made["metadata"]["name"])
        else:
            self.namespaces.add(made["metadata"].get("namespace", self.namespace))
            self._made.add(self._path_of(made))
        return made

    def _path(self, kind: str, name: str, namespace: str | None) -> str:
        return self.api.resource(kind).path(self.namespace if namespace is None else namespace, name)

    def _path_of(self, manifest: Json) -> str:
        metadata = manifest["metadata"]
        resource = self.api.resource(manifest["kind"], manifest["apiVersion"])
        return resource.path(metadata.get("namespace", self.namespace), metadata["name"])


def condition(found: Json | None, type: str) -> Json:
    """An object's condition of this type, or {}."""
    conditions = (found or {}).get("status", {}).get("conditions") or []  # A new CRD has null.
    return next((each for each in conditions if each["type"] == type), {})


def read_manifests(path: Path) -> list[Json]:
    return [document for document in yaml.load_all(path.read_bytes(), yaml.CSafeLoader) if document]
