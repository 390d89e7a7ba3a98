#pragma once

#include <array>

#include "kube/object.hpp"

/// The names and labels that are computed from a group or an API. Bindings and OLM depend on every byte of them.
namespace davit::operator_groups {

inline constexpr std::array<std::string_view, 3> kLevels = {"admin", "edit", "view"};
inline constexpr std::size_t kMaxNameLength = 253;
inline constexpr std::string_view kAggregationPrefix = "olm.opgroup.permissions/";

enum class Naming {
  Olm,     ///< From the group's namespace and name.
  Opaque,  ///< From its UID alone.
};

/// `olm.og.<name>.<level>-<hash of namespace, name and level>`.
std::string olmRoleName(const kube::Key& group, std::string_view level);
/// `olm.operatorgroup.<level>-<hash of the UID>`.
std::string opaqueRoleName(std::string_view uid, std::string_view level);
std::string roleName(Naming naming, const kube::Object& group, std::string_view level);

/// The label by which a group's role of this level collects the rules of an API, given as `<Kind>.<version>.<group>`.
std::string aggregationLabel(std::string_view api, std::string_view level);

/// `name-<hash of distinction>`, with the name cut so that the whole has at most `limit` characters.
std::string withHashSuffix(std::string_view name, std::string_view distinction, std::size_t limit);

}  // namespace davit::operator_groups
