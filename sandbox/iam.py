"""Reading an account's IAM state back."""

from typing import Any

from sandbox import Json


class Iam:
    """A boto3 IAM client (every method of one works here) that can also describe the account as plain data."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def __getattr__(self, name: str) -> Any:
        return getattr(self._client, name)

    def role_names(self, prefix: str = "") -> list[str]:
        """All of them, or those that are named <prefix>-..."""
        pages = self.get_paginator("list_roles").paginate()
        names = (role["RoleName"] for page in pages for role in page["Roles"])
        return sorted(name for name in names if not prefix or name.startswith(f"{prefix}-"))

    def role(self, name: str) -> Json:
        """Raises KeyError if there is none."""
        try:
            role = self.get_role(RoleName=name)["Role"]
            attached = self.list_attached_role_policies(RoleName=name)["AttachedPolicies"]
            inline = self.list_role_policies(RoleName=name)["PolicyNames"]
        except self.exceptions.NoSuchEntityException:
            raise KeyError(name) from None
        return {
            "name": name,
            "arn": role["Arn"],
            "path": role["Path"],
            "tags": _tags(role),
            "trustPolicy": role["AssumeRolePolicyDocument"],
            "permissionsBoundary": role.get("PermissionsBoundary", {}).get("PermissionsBoundaryArn"),
            "attachedPolicies": sorted(policy["PolicyArn"] for policy in attached),
            "inlinePolicies": sorted(inline),
        }

    def roles(self, prefix: str = "") -> list[Json]:
        return [self.role(name) for name in self.role_names(prefix)]

    def providers(self) -> list[Json]:
        arns = sorted(each["Arn"] for each in self.list_open_id_connect_providers()["OpenIDConnectProviderList"])
        return [self._provider(arn) for arn in arns]

    def customer_policies(self) -> list[Json]:
        arns = sorted(each["Arn"] for each in self.list_policies(Scope="Local")["Policies"])
        return [self._policy(arn) for arn in arns]

    def snapshot(self) -> Json:
        """Everything but ids and dates."""
        return {"roles": self.roles(), "oidcProviders": self.providers(), "customerPolicies": self.customer_policies()}

    def is_empty(self) -> bool:
        return not (self.role_names() or self.providers() or self.customer_policies())

    def _provider(self, arn: str) -> Json:
        provider = self.get_open_id_connect_provider(OpenIDConnectProviderArn=arn)
        return {
            "arn": arn,
            "url": provider["Url"],
            "clientIDs": sorted(provider["ClientIDList"]),
            "thumbprints": provider["ThumbprintList"],
            "tags": _tags(self.list_open_id_connect_provider_tags(OpenIDConnectProviderArn=arn)),
        }

    def _policy(self, arn: str) -> Json:
        policy = self.get_policy(PolicyArn=arn)["Policy"]
        version = self.get_policy_version(PolicyArn=arn, VersionId=policy["DefaultVersionId"])["PolicyVersion"]
        return {
            "name": policy["PolicyName"],
            "arn": arn,
            "path": policy["Path"],
            "tags": _tags(policy),
            "document": version["Document"],
        }


def _tags(entity: Json) -> dict[str, str]:
    return {tag["Key"]: tag["Value"] for tag in entity.get("Tags", [])}
