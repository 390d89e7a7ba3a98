#pragma once

#include <optional>

#include "base/decode.hpp"
#include "engine/plan.hpp"
#include "engine/settings.hpp"

namespace davit::engine {

inline constexpr std::string_view kOwnerMark = "davit.dev/owner";
inline constexpr std::string_view kAdoptAnnotation = "davit.dev/adopt";
inline constexpr std::string_view kDeletionPolicyAnnotation = "davit.dev/deletion-policy";

/// An object's standing towards cloud resources.
struct Owner {
  enum class Adoption { NotAsked, NotAllowed, Allowed };

  std::string id;  ///< `<fleet>/<namespace>/<name>`. It has no UID, so that a restored object finds its resources.
  Adoption adoption = Adoption::NotAsked;
  bool orphans = false;  ///< On deletion, remove our marks and leave the rest.

  /// Fails on a misspelt deletion policy, which must not be taken for "delete".
  static Result<Owner> of(const kube::Object& object, const Settings& settings);
};

/// Whether deleting the object leaves what it owns in place. A misspelt policy is not taken for "delete".
bool orphans(const kube::Object& object);
bool asksToAdopt(const kube::Object& object);
/// `problems`, and what is wrong with the annotations that say how the object owns things.
Problems withOwnershipProblems(const kube::Object& object, Problems problems);

enum class Claim {
  Ours,      ///< It bears our mark.
  Takeable,  ///< It bears none, and the object's status names it or adoption applies. Mark it.
  Foreign,   ///< Report it and leave it alone.
};

Claim claimOn(const Owner& owner, const std::optional<std::string>& mark, bool namedInStatus);

/// Why a Foreign resource is not ours, and what to do about it. `what` is like "IAM role X".
std::string explainConflict(const Owner& owner, std::string_view what, const std::optional<std::string>& mark);

/// Says in the plan of a deletion that a Foreign resource stays.
void spare(Plan& plan, const Owner& owner, std::string_view what, const std::optional<std::string>& mark);

}  // namespace davit::engine
