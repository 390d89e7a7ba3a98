#pragma once

#include "controllers/role_config/facts.hpp"
#include "engine/plan.hpp"

/// This controller's steps: how each is written down, and what it does to the facts. perform.hpp carries them out.
namespace davit::role_config {

inline constexpr const char* kRoleStep = "aws.iam.role";
/// The tags of the installer role that say which OIDC config and shared VPC policies are ours.
inline constexpr const char* kRecordStep = "aws.iam.role-tags";
inline constexpr const char* kPolicyStep = "aws.iam.policy";
inline constexpr const char* kProviderStep = "aws.iam.oidc-provider";
inline constexpr const char* kConfigStep = "ocm.oidc-config";

// An update has only the fields and tags that differ, and is nothing if none does.

engine::Step createRole(const aws::Role& role, const Strings& policyArns);
std::optional<engine::Step> updateRole(const LiveRole& live, const aws::Role& role, const Strings& policyArns);
engine::Step deleteRole(const LiveRole& live);

engine::Step createPolicy(const aws::Policy& policy);
std::optional<engine::Step> updatePolicy(const aws::Policy& live, const aws::Policy& policy);
/// Leaves the policy in place if, by then, any role has it.
engine::Step deletePolicy(const LivePolicy& live);

engine::Step createProvider(const aws::OidcProvider& provider, const std::string& configId);
std::optional<engine::Step> updateProvider(const aws::OidcProvider& live, const aws::OidcProvider& provider);
engine::Step deleteProvider(const aws::OidcProvider& live);

engine::Step createConfig(const std::string& objectName);
engine::Step deleteConfig(const ocm::OidcConfig& config);

/// `purpose` tells one write of the record from another in the same plan.
std::optional<engine::Step> updateRecord(const std::string& role, std::string_view purpose, const StringMap& from,
                                         const StringMap& to);

/// Has the step also change tags from `from` to `to`, without saying so in `before` and `after`. This is for the time
/// of an intent and the list of possible orphans: they depend on when a plan is made, and must not make it differ from
/// the plan that was approved.
void addBookkeeping(engine::Step& step, const StringMap& from, const StringMap& to);
/// The step as it is performed and folded.
engine::Step withBookkeeping(engine::Step step);

/// The tags that a step removes. Those that it sets are in `after`.
Strings removedTags(const engine::Step& step);
/// The items of the list `field` that `one` has and `other` lacks.
Strings onlyIn(const Json& one, const Json& other, std::string_view field);

/// `result` is null but for a new OIDC config, of which it has the `id` and the `issuerURL`.
void fold(const engine::Step& step, const Json& result, Facts& facts);

}  // namespace davit::role_config
