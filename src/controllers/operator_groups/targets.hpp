#pragma once

#include "base/decode.hpp"
#include "kube/objects.hpp"

namespace davit::operator_groups {

inline constexpr std::string_view kTargetsPath = "status.namespaces";

/// What is wrong with the group's `targetNamespaces` and `selector`.
Problems targetProblems(const kube::Object& group);

/// The namespaces that a group without such problems targets, sorted. `[""]` stands for all.
Result<Strings> resolveTargets(const kube::Objects& objects, const kube::Object& group);

/// The targets in the group's status, sorted: OLM writes them in any order.
Strings reportedTargets(const kube::Object& group);

}  // namespace davit::operator_groups
