"""What the tests of ROSARoleConfig have in common."""

import json
import time

from harness import condition, eventually

KIND = "ROSARoleConfig"
OWNER = "davit.dev/owner"
STRANGER = "arn:aws:iam::999999999999:root"


def trusting(principal):
    statement = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": principal}}
    return json.dumps({"Version": "2012-10-17", "Statement": [statement]})


def tag_list(tags):
    return [{"Key": key, "Value": value} for key, value in tags.items()]


def account_role(prefix, title):
    return f"{prefix}-HCP-ROSA-{title}-Role"


def config_ids(ocm):
    return sorted(config["id"] for config in ocm.list("/oidc_configs"))


def wait_ready(kube, name="roles", namespace=None):
    return kube.wait_for(KIND, name, "RosaRoleConfigReady", namespace=namespace)


def wait_failure(kube, text, name="roles", namespace=None):
    """Waits until the object is in error with this text in its message, and returns the object."""

    def check():
        found = kube.get(KIND, name, namespace)
        ready = condition(found, "Ready")
        assert ready.get("severity") == "Error" and text in ready["message"], ready
        return found

    return eventually(check, f"{name} to fail with {text!r}")


def nudge(kube, name="roles"):
    """Asks for a pass, as any change to the object does."""
    kube.annotate(KIND, name, {"example.test/nudge": str(time.monotonic_ns())})


def strip_marks(iam):
    """Leaves the account as upstream's controller or the rosa CLI would have."""
    for role in iam.roles():
        iam.untag_role(RoleName=role["name"], TagKeys=[key for key in role["tags"] if key.startswith("davit.dev/")])
    for provider in iam.providers():
        iam.untag_open_id_connect_provider(OpenIDConnectProviderArn=provider["arn"], TagKeys=[OWNER])


def remove_role(iam, name):
    for arn in iam.role(name)["attachedPolicies"]:
        iam.detach_role_policy(RoleName=name, PolicyArn=arn)
    iam.delete_role(RoleName=name)
