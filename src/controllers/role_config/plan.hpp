#pragma once

#include "controllers/role_config/facts.hpp"
#include "engine/plan.hpp"

/// The decisions. All are pure.
namespace davit::role_config {

/// Creates what is missing and repairs what has drifted. While there is a conflict it only repairs what is ours.
engine::Plan planUpkeep(const Facts& facts, TimePoint now);
/// Deletes what is ours once nothing uses it or, under the orphan policy, removes our marks.
engine::Plan planDeletion(const Facts& facts, TimePoint now);

/// The fields that differ from what the roles were made with. While there is one, the spec describes other roles.
Strings changedFixedFields(const Facts& facts);
/// What else stands in the way of upkeep, each with its cure.
Strings findConflicts(const Facts& facts);
/// Whether the policy may be rewritten as `wanted` without harm to anyone else.
bool mayRewrite(const Facts& facts, const LivePolicy& live, const aws::Policy& wanted);

/// The step that deletes a shared VPC policy that our roles no longer need, if it is davit's to delete.
std::optional<engine::Step> retirePolicy(const Facts& facts, const LivePolicy& live);

}  // namespace davit::role_config
