"""The simulated OCM serves the templates against which the rosa CLI's results were recorded."""

import json


def recorded(shared, name):
    return json.loads((shared / "cases/rosa-roles" / name).read_text())["items"]


def test_the_policies_are_the_recorded_ones(ocm, shared):
    def by_id(policies):
        return {policy["id"]: policy | {"details": json.loads(policy["details"])} for policy in policies}

    policies = recorded(shared, "ocm-sts-policies.json")
    for type in ("AccountRole", "OperatorRole"):
        served = ocm.list("/aws_inquiries/sts_policies", search=f"policy_type = '{type}'")
        assert by_id(served) == by_id(policy for policy in policies if policy["type"] == type)


def test_the_credential_requests_are_the_recorded_ones(ocm, shared):
    served = ocm.list("/aws_inquiries/sts_credential_requests", is_hypershift="true")
    expected = recorded(shared, "ocm-credential-requests.json")
    assert {each["name"]: each for each in served} == {each["name"]: each for each in expected}
