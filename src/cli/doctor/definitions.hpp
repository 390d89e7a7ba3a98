#pragma once

#include "cli/doctor/checkup.hpp"
#include "engine/controller.hpp"

namespace davit::cli::doctor {

/// A custom resource that davit reads, and its CRD.
struct Definition {
  std::string resource;  ///< `plural.group`.
  Strings versions;      ///< Those that davit can read, the one that it prefers first.
  kube::ObjectPtr crd;   ///< Null if it is not installed.

  /// The version that davit will use. Empty if none of its own is served.
  [[nodiscard]] std::string usedVersion() const;
};

Result<std::vector<Definition>> readDefinitions(const kube::Objects& cluster, const engine::Controllers& controllers);

/// A kind that no family keeps may be absent. Gives no finding if all is well.
Findings judgeDefinitions(const std::vector<Definition>& definitions, const std::vector<Checkup>& families);

}  // namespace davit::cli::doctor
