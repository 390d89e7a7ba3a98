#include "controllers/operator_groups/api_roles.hpp"

#include <algorithm>

#include "controllers/operator_groups/names.hpp"
#include "engine/kube_steps.hpp"

namespace davit::operator_groups {
namespace {

Json ruleOn(std::string_view group, std::string_view plural, const Strings& verbs) {
  return JsonObject{{"apiGroups", toArray({std::string(group)})},
                    {"resources", toArray({std::string(plural)})},
                    {"verbs", toArray(verbs)}};
}

std::vector<ApiRole> rolesFor(const OwnedApi& api) {
  const std::string prefix = fmt::format("{}-{}-", api.isCrd ? definitionName(api) : api.plural, api.version);
  std::vector<ApiRole> roles = {
      {api, prefix + "admin", "admin", ruleOn(api.group, api.plural, {"*"})},
      {api, prefix + "edit", "edit", ruleOn(api.group, api.plural, {"create", "update", "patch", "delete"})},
      {api, prefix + "view", "view", ruleOn(api.group, api.plural, {"get", "list", "watch"})}};
  if (api.isCrd) {
    Json rule = ruleOn(kube::kCustomResourceDefinition.group, kube::kCustomResourceDefinition.plural, {"get"});
    slot(rule, "resourceNames") = toArray({definitionName(api)});
    roles.push_back({api, prefix + "crdview", "view", std::move(rule)});
  }
  return roles;
}

bool hasOwnerWith(const kube::Object& role, std::string_view field, std::string_view value) {
  return std::ranges::any_of(arrayAt(role.json(), "metadata.ownerReferences"),
                             [&](const Json& reference) { return textAt(reference, field) == value; });
}

/// The names of an API service's roles leave out its group, so two APIs can want the same one.
std::string describeClash(const ApiRole& role) {
  return fmt::format("{} gets no ClusterRole {}, as another API has that name; grant it through a role of your own",
                     role.api.key(), role.name);
}

std::string conflictOver(const ApiRole& role) {
  if (!role.live || role.live->label(aggregationLabel(role.api.key(), role.level))) return {};
  if (hasAggregationLabel(*role.live)) return describeClash(role);
  if (hasOwnerWith(*role.live, "name", definitionName(role.api))) return {};
  return fmt::format("ClusterRole {} exists and was not made for {}; rename or delete it", role.name, role.api.key());
}

Json referenceTo(const OwnedApi& api, const kube::Object& definition) {
  // OLM spells the kind of a CRD in lower case, which the garbage collector accepts.
  return JsonObject{{"apiVersion", definitionKind(api).apiVersion()},
                    {"kind", api.isCrd ? "customresourcedefinition" : kApiService.name},
                    {"name", definition.name()},
                    {"uid", definition.uid()},
                    {"controller", false},
                    {"blockOwnerDeletion", false}};
}

}  // namespace

Result<std::vector<ApiRole>> observeApiRoles(const kube::Objects& objects, const kube::Object& csv) {
  std::vector<ApiRole> roles;
  if (textAt(csv.json(), "status.phase") != "Succeeded") return roles;
  ApiSet seen;
  std::set<std::string> names;
  for (const OwnedApi& api : ownedApis(csv)) {
    if (!seen.insert(api.key()).second) continue;
    for (ApiRole& role : rolesFor(api)) {
      role.live = TRY(objects.get(kClusterRole, {"", role.name}));
      role.conflict = conflictOver(role);
      if (role.conflict.empty() && !names.insert(role.name).second) role.conflict = describeClash(role);
      roles.push_back(std::move(role));
    }
  }
  return roles;
}

const kube::Kind& definitionKind(const OwnedApi& api) {
  return api.isCrd ? kube::kCustomResourceDefinition : kApiService;
}

std::string definitionName(const OwnedApi& api) { return (api.isCrd ? api.plural : api.version) + "." + api.group; }

std::optional<engine::Step> ensureApiRole(const ApiRole& role, const kube::ObjectPtr& definition) {
  Json wanted = kube::skeleton(kClusterRole, {"", role.name});
  slot(wanted, "metadata.labels") = JsonObject{{kManagedLabel, "true"},
                                               {fmt::format("{}/aggregate-to-{}", kRbacGroup, role.level), "true"},
                                               {aggregationLabel(role.api.key(), role.level), "true"}};
  slot(wanted, "rules").emplace_array().push_back(role.rule);
  const bool needsOwner =
      definition && definition->isStored() && !(role.live && hasOwnerWith(*role.live, "uid", definition->uid()));
  if (needsOwner)
    slot(wanted, "metadata.ownerReferences").emplace_array().push_back(referenceTo(role.api, *definition));
  if (!role.live) return engine::createObject(kClusterRole, std::move(wanted));

  // The comparison is exact: one more label could hand these rules to another role.
  Strings compared = {"metadata.labels", "rules", "aggregationRule"};
  if (needsOwner) compared.emplace_back("metadata.ownerReferences");
  const JsonObject patch =
      mergePatchBetween(objectAt(project(role.live->json(), compared)), objectAt(project(wanted, compared)));
  return engine::patchObject(kClusterRole, *role.live, patch, {.onlyIfUnchanged = true});
}

bool hasAggregationLabel(const kube::Object& role) {
  return std::ranges::any_of(objectAt(role.json(), "metadata.labels"),
                             [](const auto& label) { return label.key().starts_with(kAggregationPrefix); });
}

}  // namespace davit::operator_groups
