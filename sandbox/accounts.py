"""Lets `davit run` log in as the chart's ServiceAccount, with the rights that the chart gives for its flags."""

import argparse
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sandbox import Json, chart
from sandbox.chart import Right
from sandbox.kube import Kube
from sandbox.kubernetes import OPERATOR_NAMESPACE, Kubernetes
from sandbox.wait import eventually

ACCOUNT_KINDS = ("ServiceAccount", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding")


@dataclass(frozen=True)
class Account:
    user: str
    token: str = field(repr=False)
    controllers: tuple[str, ...] = ()


class Accounts:
    """Each lasts as long as the API server, and serves every operator whose flags lead to the same values."""

    def __init__(self, kubernetes: Kubernetes) -> None:
        self._kubernetes = kubernetes
        self._kube = Kube(kubernetes.api)
        self._made: dict[str, Account] = {}

    def for_operator(self, flags: Sequence[str] = (), environment: Mapping[str, str] | None = None) -> Account:
        namespace, values = _release_for(flags, environment or {})
        key = json.dumps([namespace, values])
        if key not in self._made:
            release = f"davit-sandbox-{len(self._made)}"
            manifests = [each for each in chart.render(values, release, namespace) if each["kind"] in ACCOUNT_KINDS]
            for each in {manifest["metadata"].get("namespace", namespace) for manifest in manifests}:
                if not self._kube.find("Namespace", each):
                    self._kube.create_namespace(each)
            account = self.of(self._kube.apply_all(manifests))
            self._made[key] = Account(account.user, account.token, tuple(values["controllers"]))
        return self._made[key]

    def of(self, manifests: Sequence[Json]) -> Account:
        """The ServiceAccount among manifests that were applied, once the API server goes by each of their roles."""
        (metadata,) = (each["metadata"] for each in manifests if each["kind"] == "ServiceAccount")
        user = f"system:serviceaccount:{metadata['namespace']}:{metadata['name']}"
        samples = [min(chart.rights_in([role])) for role in manifests if "rules" in role]
        eventually(lambda: all(self.may(user, right) for right in samples), f"the rights of {user}")
        return Account(user, self._kubernetes.service_account_token(metadata["namespace"], metadata["name"]))

    def may(self, user: str, right: Right) -> bool:
        review = {"spec": {"user": user, "resourceAttributes": right.attributes()}}
        answer = self._kube.api.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)
        return bool(answer["status"]["allowed"])

    def log_in(
        self, account: Account, flags: Sequence[str], env: Mapping[str, str]
    ) -> tuple[list[str], dict[str, str]]:
        """The same flags and environment, but that a kubeconfig with the admin's token has the account's instead."""

        def twin(path: str) -> str:
            text = Path(path).read_text() if Path(path).is_file() else ""
            admin, own = (json.dumps({"token": token}) for token in (self._kubernetes.token, account.token))
            if admin not in text:
                return path
            copy = Path(f"{path}.{account.user.rpartition(':')[2]}")  # Beside it, for the sake of relative paths.
            # An operator that has only just been started may be reading it.
            draft = copy.with_name(f"{copy.name}.new")
            draft.write_text(text.replace(admin, own))
            return str(draft.replace(copy))

        flags = [twin(flag) if i and flags[i - 1] == "--kubeconfig" else flag for i, flag in enumerate(flags)]
        return flags, {name: twin(value) if name == "KUBECONFIG" else value for name, value in env.items()}


def _release_for(flags: Sequence[str], environment: Mapping[str, str]) -> tuple[str, Json]:
    """The namespace and the values of a release that stands for this command line, as far as rights depend on it."""
    defaults = {
        "controllers": "rosa",
        "fleet": "default",
        "operator-namespace": environment.get("POD_NAMESPACE", OPERATOR_NAMESPACE),
        "watch-filter": "",
        "leader-election-id": "",
        "cloud-config-namespace": "openshift-cloud-controller-manager",
    }
    parser = argparse.ArgumentParser(allow_abbrev=False, add_help=False)
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", default=environment.get(f"DAVIT_{name.upper().replace('-', '_')}", default))
    given, _ = parser.parse_known_args(flags)
    share = f"davit-{given.watch_filter}".lower().replace("_", "-").removesuffix("-")
    return given.operator_namespace, {
        "controllers": sorted(given.controllers.split(",")),
        "fleet": "@cluster" if given.fleet == "@cluster" else "default",
        "leaderElection": {"id": given.leader_election_id or share},
        "cloudConfigNamespace": given.cloud_config_namespace,
        "crds": {"install": False},
    }
