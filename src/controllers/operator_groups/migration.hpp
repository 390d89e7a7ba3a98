#pragma once

#include "controllers/operator_groups/legacy_roles.hpp"
#include "engine/plan.hpp"

/// Moving bindings off legacy roles, so that those can be deleted. Everything here is pure.
namespace davit::operator_groups {

enum class Verdict {
  Migrate,  ///< Move its bindings, then delete it.
  Keep,     ///< It is not davit's to touch, or where its bindings belong is for a person to say.
  Blocked,  ///< It can be migrated once something has been put right.
};

struct Migration {
  LegacyRole legacy;
  ObjectList bindings;
  Verdict verdict = Verdict::Keep;
  std::string advice;     ///< Why it stays, and what to do about it.
  std::string successor;  ///< The role that its bindings move to, if one group alone can claim it.
  Strings revoked;        ///< Its rules for APIs that the group has dropped, which the successor therefore lacks.
  /// What can be done on this survey. The role is deleted only on a survey that finds nothing bound to it.
  std::vector<engine::Step> steps;
};

std::vector<Migration> planMigration(const Survey& survey, Naming current);

const kube::Kind& bindingKind(const kube::Object& binding);

/// The roles and bindings that these migrations remove, as they have to be sent to bring them back.
std::vector<Json> backupOf(const std::vector<Migration>& migrations);

}  // namespace davit::operator_groups
