"""Starts a Deployment's container as a process, since the sandbox has no nodes."""

import re

from harness.runtime import Endpoint
from sandbox.davit import Operator

# What leads to the sandbox's clouds and away from real ones. Logins and settings come from the pod alone.
WAY_TO_THE_CLOUDS = (
    "PATH",
    "AWS_ENDPOINT_URL",
    "AWS_EC2_METADATA_DISABLED",
    "OCM_API_URL",
    "OCM_TOKEN_URL",
    "DAVIT_OCM_JUMP_ACCOUNT",
)


class Pod(Operator):
    """It has the container's arguments and variables, and its account's login. Its volumes are under `root`, and its
    ports are free ones on loopback.
    """

    def __init__(self, world, kubernetes, kube, deployment, root):
        self.namespace, self.spec = deployment["metadata"]["namespace"], deployment["spec"]["template"]["spec"]
        (self.container,) = self.spec["containers"]
        self.ports = {"metrics": Endpoint(), "probes": Endpoint()}
        self.root, self._kube = root, kube
        root.mkdir()
        for mount in self.container.get("volumeMounts", []):
            self._mount(mount)

        given = {name: value for name, value in world.environment(cluster=False).items() if name in WAY_TO_THE_CLOUDS}
        given |= {
            "KUBECONFIG": str(kubernetes.write_kubeconfig(root.name, self._token())),
            "KUBERNETES_SERVICE_HOST": "127.0.0.1",
            "DAVIT_METRICS_BIND_ADDRESS": self.ports["metrics"].address,
            "DAVIT_HEALTH_PROBE_BIND_ADDRESS": self.ports["probes"].address,
        }
        for variable in self.container["env"]:
            given[variable["name"]] = self._value_of(variable, given)
        command, *flags = (self._resolved(each, given) for each in self.container["args"])
        assert command == "run"
        super().__init__(flags, given, root / "log")

    def wait_for_probes(self):
        for probe in (self.container[name]["httpGet"] for name in ("livenessProbe", "readinessProbe")):
            self.ports[probe["port"]].wait_ok(probe["path"])

    def _value_of(self, variable, earlier):
        if "value" in variable:
            return self._resolved(variable["value"], earlier)
        return {"metadata.namespace": self.namespace}[variable["valueFrom"]["fieldRef"]["fieldPath"]]

    def _resolved(self, text, variables):
        for mount in self.container.get("volumeMounts", []):
            text = text.replace(mount["mountPath"], f"{self.root}{mount['mountPath']}")
        return re.sub(r"\$\((\w+)\)", lambda reference: variables[reference[1]], text)

    def _mount(self, mount):
        (volume,) = (each for each in self.spec["volumes"] if each["name"] == mount["name"])
        folder = self.root / mount["mountPath"].lstrip("/")
        folder.mkdir(parents=True)
        for source in volume.get("projected", {}).get("sources", []):
            wanted = source["serviceAccountToken"]
            (folder / wanted["path"]).write_text(self._token(audiences=[wanted["audience"]]))
        for item in volume.get("configMap", {}).get("items", []):
            data = self._kube.get("ConfigMap", volume["configMap"]["name"], self.namespace)["data"]
            (folder / item["path"]).write_text(data[item["key"]])

    def _token(self, **spec):
        path = f"/api/v1/namespaces/{self.namespace}/serviceaccounts/{self.spec['serviceAccountName']}/token"
        return self._kube.api.request("POST", path, {"spec": spec})["status"]["token"]
