#pragma once

#include "cli/family.hpp"
#include "controllers/operator_groups/controllers.hpp"

namespace davit::cli {

/// The flags that the family and `migrate operator-groups` share.
struct OperatorGroupFlags {
  std::string roleNames = "olm";
  Strings olmNamespaces = operator_groups::Options().olmNamespaces;

  /// They point into this object.
  Options options();
  [[nodiscard]] operator_groups::Options parsed() const;
};

Family operatorGroupsFamily();

}  // namespace davit::cli
