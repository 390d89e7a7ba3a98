"""An IAM policy, with its etag and its rules about versions and conditions."""

import base64
import copy
import hashlib
import re
from collections.abc import Callable

from sandbox import Json
from sandbox.gcp.errors import GoogleError, Shape, require, without_defaults

CONDITION: Shape = {"title": str, "description": str, "expression": str}
BINDING: Shape = {"role": str, "members": [str], "condition": CONDITION}
SET_POLICY: Shape = {"policy": {"version": int, "etag": str, "bindings": [BINDING], "auditConfigs": [dict]}}

MEMBER = re.compile(r"(deleted:)?(user|group|serviceAccount):\S+@\S+|principal(Set)?://iam\.googleapis\.com/\S+")


class Policy:
    def __init__(self) -> None:
        self.bindings: list[Json] = []
        self._revision = 0

    @property
    def etag(self) -> str:
        return base64.b64encode(self._revision.to_bytes(6)).decode()

    def members(self, role: str) -> set[str]:
        """Those bound without a condition."""
        plain = (each for each in self.bindings if each["role"] == role and "condition" not in each)
        return {member for binding in plain for member in binding["members"]}

    def bind(self, role: str, member: str, condition: Json | None = None) -> None:
        """What another writer would do."""
        self.replace([*self.bindings, without_defaults({"role": role, "members": [member], "condition": condition})])

    def replace(self, bindings: list[Json]) -> None:
        self.bindings = bindings
        self._revision += 1

    def get(self, version: object) -> Json:
        require(str(version) in ("0", "1", "3"), "The policy version must be 0, 1 or 3.")
        bindings = copy.deepcopy(self.bindings)
        if str(version) != "3":
            for binding in bindings:
                if condition := binding.pop("condition", None):
                    binding["role"] += f"_withcond_{hashlib.sha256(str(condition).encode()).hexdigest()[:20]}"
        served = 3 if any("condition" in binding for binding in bindings) else 1
        return without_defaults({"version": bindings and served, "etag": self.etag, "bindings": bindings})

    def put(self, body: Json, check_member: Callable[[str], None]) -> Json:
        require("policy" in body, "The policy is required.")
        policy = body["policy"]
        if policy.get("etag", self.etag) != self.etag:
            raise GoogleError("ABORTED", "There were concurrent policy changes. Please retry the whole operation.")
        bindings = policy.get("bindings", [])
        conditional = any("condition" in each for each in (*bindings, *(self.bindings if "etag" in policy else ())))
        require(policy.get("version", 1) in ((3,) if conditional else (0, 1, 3)), "The policy version is not allowed.")
        known = {member for binding in self.bindings for member in binding["members"]}
        for binding in bindings:
            role = binding.get("role", "")
            require(re.fullmatch(r"roles/\w+(\.\w+)*", role) and "_withcond_" not in role, f"Role {role} is not valid.")
            require(binding.get("members"), "Each binding must have at least one member.")
            for member in set(binding["members"]) - known:
                require(MEMBER.fullmatch(member), f"The member {member} is of an unknown type.")
                check_member(member)
        self.replace(bindings)
        return self.get(3)
