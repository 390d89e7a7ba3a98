#pragma once

#include <set>

#include "controllers/operator_groups/kinds.hpp"

namespace davit::operator_groups {

inline constexpr std::string_view kProvidedApisAnnotation = "olm.providedAPIs";
inline constexpr std::string_view kOperatorNamespaceAnnotation = "olm.operatorNamespace";
inline constexpr std::string_view kCopiedFromLabel = "olm.copiedFrom";

/// APIs as `<Kind>.<version>.<group>`.
using ApiSet = std::set<std::string>;

/// An API that a ClusterServiceVersion (CSV) brings.
struct OwnedApi {
  std::string kind;
  std::string version;
  std::string group;
  std::string plural;
  bool isCrd = true;  ///< Otherwise an API service serves it.

  [[nodiscard]] std::string key() const { return fmt::format("{}.{}.{}", kind, version, group); }
};

/// Whether the CSV only advertises an operator that is installed in another namespace.
bool isCopy(const kube::Object& csv);

/// Empty for a copy, and for a CSV with a CRD name that has no group.
std::vector<OwnedApi> ownedApis(const kube::Object& csv);

/// What the group's `olm.providedAPIs` annotation lists.
ApiSet annotatedApis(const kube::Object& group);

struct GroupApis {
  ApiSet granted;                ///< What the group's roles aggregate.
  std::optional<ApiSet> pruned;  ///< The annotation's new value, if it lists an API that no CSV provides.
};

/// `csvs` are those of the group's namespace. Unless `mayPrune`, the annotation counts as it is.
GroupApis groupApis(const kube::Object& group, const ObjectList& csvs, bool mayPrune);

}  // namespace davit::operator_groups
