"""Service accounts and their policies."""

import re
import secrets
from functools import partial

from sandbox import Json
from sandbox.gcp.api import Api
from sandbox.gcp.errors import GoogleError, Shape, require, without_defaults
from sandbox.gcp.policy import SET_POLICY
from sandbox.gcp.projects import Account, Projects

PATH = "/iam/v1/projects/*/serviceAccounts"
LIMITS = {"displayName": 100, "description": 256}  # In bytes.
FIELDS: Shape = dict.fromkeys(LIMITS, str)
CREATE: Shape = {"accountId": str, "serviceAccount": FIELDS}
PATCH: Shape = {"serviceAccount": FIELDS, "updateMask": str}
VERSION = "options.requestedPolicyVersion"


class Accounts:
    def __init__(self, api: Api, projects: Projects) -> None:
        self.readable_after = 0.1  # Seconds from creation.
        self.bindable_after = 0.4
        self._api = api
        self._projects = projects
        api.route("serviceAccounts.create", f"POST {PATH}", self._create, CREATE)
        api.route("serviceAccounts.get", f"GET {PATH}/*", self._get)
        api.route("serviceAccounts.patch", f"PATCH {PATH}/*", self._patch, PATCH)
        api.route("serviceAccounts.delete", f"DELETE {PATH}/*", self._delete)
        api.route("serviceAccounts.enable", f"POST {PATH}/*:enable", partial(self._switch, False))
        api.route("serviceAccounts.disable", f"POST {PATH}/*:disable", partial(self._switch, True))
        api.route("serviceAccounts.getIamPolicy", f"POST {PATH}/*:getIamPolicy", self._get_policy, query=[VERSION])
        api.route("serviceAccounts.setIamPolicy", f"POST {PATH}/*:setIamPolicy", self._set_policy, SET_POLICY)

    def _find(self, project: str, email: str) -> Account:
        account = self._projects[project].accounts.get(email)
        if not account or not account.readable:
            raise GoogleError("NOT_FOUND", "Unknown service account")
        return account

    def _create(self, _query: Json, body: Json, name: str) -> Json:
        project, id = self._projects[name], body.get("accountId", "")
        require(re.fullmatch(r"[a-z][-a-z0-9]{4,28}[a-z0-9]", id), f"The account ID {id} is not valid.")
        email = f"{id}@{project.id}.iam.gserviceaccount.com"
        if email in project.accounts:
            raise GoogleError("ALREADY_EXISTS", f"Service account {id} already exists within the project.")
        identity = {"name": f"projects/{project.id}/serviceAccounts/{email}", "projectId": project.id, "email": email}
        unique = {"uniqueId": str(10**20 + secrets.randbelow(10**19))}
        account = project.accounts[email] = Account(identity | unique | _within_limits(body.get("serviceAccount", {})))
        self._api.later(self.readable_after, partial(setattr, account, "readable", True))
        self._api.later(self.bindable_after, partial(setattr, account, "bindable", True))
        return without_defaults(account.fields)

    def _get(self, _query: Json, _body: Json, project: str, email: str) -> Json:
        return without_defaults(self._find(project, email).fields)

    def _patch(self, _query: Json, body: Json, project: str, email: str) -> Json:
        account, given = self._find(project, email), _within_limits(body.get("serviceAccount", {}))
        mask = body.get("updateMask", "").replace("display_name", "displayName").split(",")
        require(set(mask) <= set(LIMITS), "Only display_name and description can be patched.")
        account.fields |= {name: given.get(name, "") for name in mask}
        return without_defaults(account.fields)

    def _delete(self, _query: Json, _body: Json, name: str, email: str) -> Json:
        project, member = self._projects[name], f"serviceAccount:{email}"
        ghost = f"deleted:{member}?uid={self._find(name, email).fields['uniqueId']}"
        del project.accounts[email]
        project.policy.replace(
            [
                binding | {"members": [ghost if each == member else each for each in binding["members"]]}
                for binding in project.policy.bindings
            ]
        )
        return {}

    def _switch(self, disabled: bool, _query: Json, _body: Json, project: str, email: str) -> Json:
        self._find(project, email).fields["disabled"] = disabled
        return {}

    def _get_policy(self, query: Json, _body: Json, project: str, email: str) -> Json:
        return self._find(project, email).policy.get(query.get(VERSION, 1))

    def _set_policy(self, _query: Json, body: Json, project: str, email: str) -> Json:
        return self._find(project, email).policy.put(body, self._projects.check_member)


def _within_limits(fields: Json) -> Json:
    for name, text in fields.items():
        require(len(text.encode()) <= LIMITS[name], f"{name} is longer than {LIMITS[name]} bytes.")
    return fields
