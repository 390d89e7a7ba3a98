"""For tests of the runtime, which need some controller's objects but none of its work."""

import http.client
import json
from collections import defaultdict

from sandbox.manifests import merged, role_config
from sandbox.process import free_ports
from sandbox.wait import eventually

KIND = "ROSARoleConfig"
PLURAL = "rosaroleconfigs"


def paused(name, **metadata):
    """An object that costs davit one status write and no outside request."""
    return role_config(name, metadata=merged({"annotations": {"cluster.x-k8s.io/paused": "true"}}, metadata))


def wait_noticed(kube, name, namespace=None):
    __tracebackhide__ = True
    return kube.wait_for(KIND, name, "Paused", namespace=namespace)


def is_untouched(kube, name, namespace=None):
    return "status" not in kube.get(KIND, name, namespace)


def assert_working(kube, name="probe"):
    """Shows that a running davit can watch and write."""
    __tracebackhide__ = True
    kube.apply(paused(name))
    wait_noticed(kube, name)


def election(duration, deadline):
    timing = {"lease-duration": duration, "renew-deadline": deadline, "retry-period": "200ms"}
    return ["--leader-elect", *(f"--leader-elect-{name}={value}" for name, value in timing.items())]


def write_kubeconfig(path, current=None, **sections):
    """Each of clusters, users and contexts is a dict by name."""
    config = {"apiVersion": "v1", "kind": "Config"} | ({"current-context": current} if current else {})
    for section, entries in sections.items():
        config[section] = [{"name": name, section[:-1]: entry} for name, entry in entries.items()]
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(config))
    return path


def simple_kubeconfig(path, kubernetes, user=None, **cluster):
    """One context. The cluster's fields, written with _ for -, are laid over those that reach the API server."""
    direct = {"server": kubernetes.url, "certificate-authority": str(kubernetes.authority.certificate)}
    return write_kubeconfig(
        path,
        "only",
        clusters={"only": merged(direct, {name.replace("_", "-"): value for name, value in cluster.items()})},
        users={"only": user or {"token": kubernetes.token}},
        contexts={"only": {"cluster": "only", "user": "only"}},
    )


class Endpoint:
    """A free address for davit's metrics or probes."""

    def __init__(self):
        self.address = f"127.0.0.1:{free_ports(1)[0]}"

    def get(self, path):
        """The status and body; status 0 if nothing listens."""
        connection = http.client.HTTPConnection(self.address, timeout=30)
        try:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()
        except ConnectionError:
            return 0, ""
        finally:
            connection.close()

    def wait_ok(self, path):
        eventually(lambda: self.get(path)[0] == 200, f"{path} to give 200")

    def metrics(self):
        """Each metric's samples, as pairs of labels and value."""
        samples = defaultdict(list)
        for line in self.get("/metrics")[1].splitlines():
            if line and not line.startswith("#"):
                series, _, value = line.rpartition(" ")
                name, _, labels = series.rstrip("}").partition("{")
                pairs = (pair.partition('="') for pair in labels.removesuffix('"').split('",') if pair)
                samples[name].append(({key: text for key, _, text in pairs}, float(value)))
        return dict(samples)

    def metric(self, metric, /, **labels):
        """The sum of the samples with these labels. Raises LookupError if there are none."""
        values = [value for own, value in self.metrics()[metric] if labels.items() <= own.items()]
        if not values:
            raise LookupError(f"{metric} has no sample with {labels}")
        return sum(values)
