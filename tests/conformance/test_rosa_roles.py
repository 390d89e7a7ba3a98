"""The IAM state that davit makes, against what the rosa CLI made from the same answers of OCM."""

import json

import pytest

from harness import ACCOUNT, role_config

BOUNDARY = f"arn:aws:iam::{ACCOUNT}:policy/boundary"
OPTIONS = {
    "permissionsBoundaryARN": BOUNDARY,
    "sharedVPCConfig": {
        "routeRoleARN": "arn:aws:iam::210987654321:role/net/dns-role",
        "vpcEndpointRoleArn": "arn:aws:iam::210987654321:role/vpce-role",
    },
}
CASES = {
    "iam-after-create.json": ({}, {}),
    "iam-after-create-all-options.json": (OPTIONS | {"path": "/team/", "trustPolicyExternalID": "ext-1234"}, OPTIONS),
}


def by_meaning(value):
    """Without order, without the difference between a value and a list of one, and without davit's own tags."""
    if isinstance(value, dict):
        return {key: by_meaning(item) for key, item in value.items() if not key.startswith("davit.dev/")}
    if isinstance(value, list):
        items = sorted(map(by_meaning, value), key=lambda item: json.dumps(item, sort_keys=True))
        return items[0] if len(items) == 1 else items
    return value


@pytest.mark.parametrize("case", CASES)
def test_iam_is_as_the_rosa_cli_left_it(case, shared, kube, operator, iam, ocm):
    def recorded(name):
        return json.loads((shared / "cases" / "rosa-roles" / name).read_text())

    ocm.policies.policies = {item["id"]: item for item in recorded("ocm-sts-policies.json")["items"]}
    ocm.policies.requests = {item["name"]: item for item in recorded("ocm-credential-requests.json")["items"]}
    anything = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}
    iam.create_policy(PolicyName="boundary", PolicyDocument=json.dumps(anything))
    account, operators = CASES[case]
    kube.apply(role_config(prefix="acct", accountRoleConfig=account, operatorRoleConfig=operators | {"prefix": "oper"}))
    operator()
    config = kube.wait_for("ROSARoleConfig", "roles", "Ready")["status"]["oidcID"]

    made = iam.snapshot()
    made["customerPolicies"] = [policy for policy in made["customerPolicies"] if policy["arn"] != BOUNDARY]
    expected = recorded(case)
    recorded_config = expected["oidcProviders"][0]["url"].rpartition("/")[2]
    # The CLI tags major.minor; upstream's controller, like davit, tags the version as given.
    text = json.dumps(expected).replace(recorded_config, config).replace('"4.19"', '"4.19.0"')
    assert by_meaning(made) == by_meaning(json.loads(text))
