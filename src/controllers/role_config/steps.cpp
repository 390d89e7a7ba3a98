#include "controllers/role_config/steps.hpp"

#include "aws/policy.hpp"
#include "base/string_map.hpp"
#include "base/text.hpp"

namespace davit::role_config {
namespace {

using engine::Action;
using engine::Step;

JsonArray sortedArray(Strings values) {
  std::ranges::sort(values);
  return toArray(values);
}

/// Collects the fields of an update.
class Change {
 public:
  void compare(std::string_view field, const Json& from, const Json& to) {
    if (from == to) return;
    before_[field] = from;
    after_[field] = to;
  }

  void comparePolicies(std::string_view field, const Json& from, const Json& to) {
    if (!aws::samePolicy(from, to)) compare(field, aws::tidyPolicy(from), aws::tidyPolicy(to));
  }

  void compareTags(StringMap from, StringMap to) {
    std::erase_if(from,
                  [&](const auto& tag) { return valueAt(to, tag.first) == tag.second && to.erase(tag.first) != 0; });
    compare("tags", toObject(from), toObject(to));
  }

  [[nodiscard]] std::optional<Step> step(const char* type, const std::string& name) const {
    if (after_.empty()) return std::nullopt;
    return Step{Action::Update, type, name, before_, after_};
  }

 private:
  JsonObject before_;
  JsonObject after_;
};

void foldTags(const Step& step, StringMap& tags) {
  for (const std::string& key : removedTags(step)) tags.erase(key);
  for (const auto& [key, value] : stringMapAt(step.after, "tags")) tags[key] = value;
}

void foldRole(const Step& step, Facts& facts) {
  LiveRole& live = facts.roles[step.name];
  aws::Role& role = live.role;
  const JsonObject& fields = objectAt(step.after);
  if (step.action == Action::Create) {
    role.name = step.name;
    role.path = textAt(step.after, "path");
    role.arn = facts.caller.iamArn("role" + role.path + role.name);
  }
  if (fields.contains("trustPolicy")) role.trustPolicy = at(step.after, "trustPolicy");
  if (fields.contains("permissionsBoundary")) role.permissionsBoundary = textAt(step.after, "permissionsBoundary");
  if (fields.contains("attachedPolicies")) live.policyArns = stringsAt(step.after, "attachedPolicies");
  foldTags(step, role.tags);
}

void foldPolicy(const Step& step, aws::Policy& policy) {
  policy.arn = step.name;
  if (objectAt(step.after).contains("document")) policy.document = at(step.after, "document");
  foldTags(step, policy.tags);
}

void foldProvider(const Step& step, Facts& facts) {
  if (!facts.provider) facts.provider = aws::OidcProvider{step.name, textAt(step.after, "url")};
  if (objectAt(step.after).contains("clientIDs")) facts.provider->clientIds = stringsAt(step.after, "clientIDs");
  foldTags(step, facts.provider->tags);
}

void foldConfig(const Json& result, Facts& facts) {
  facts.config = ocm::OidcConfig{textAt(result, "id"), textAt(result, "issuerURL"), true};
  facts.configId = facts.config->id;
  facts.issuer = issuerOf(facts.config->issuerUrl);
  facts.madeConfig = true;
}

void foldDeletion(const Step& step, Facts& facts) {
  if (step.type == kRoleStep) facts.roles.erase(step.name);
  if (step.type == kPolicyStep) facts.policies.erase(step.name);
  if (step.type == kProviderStep) facts.provider.reset();
  if (step.type == kConfigStep) facts.config.reset();
}

}  // namespace

Step createRole(const aws::Role& role, const Strings& policyArns) {
  JsonObject after{{"path", role.path}, {"trustPolicy", role.trustPolicy}};
  if (!role.permissionsBoundary.empty()) after["permissionsBoundary"] = role.permissionsBoundary;
  after["attachedPolicies"] = sortedArray(policyArns);
  after["tags"] = toObject(role.tags);
  return {.action = Action::Create, .type = kRoleStep, .name = role.name, .after = std::move(after)};
}

std::optional<Step> updateRole(const LiveRole& live, const aws::Role& role, const Strings& policyArns) {
  const auto boundaryOf = [](const aws::Role& of) {
    return of.permissionsBoundary.empty() ? Json() : Json(of.permissionsBoundary);
  };
  Change change;
  change.comparePolicies("trustPolicy", live.role.trustPolicy, role.trustPolicy);
  change.compare("permissionsBoundary", boundaryOf(live.role), boundaryOf(role));
  change.compare("attachedPolicies", sortedArray(live.policyArns), sortedArray(policyArns));
  change.compareTags(live.role.tags, role.tags);
  return change.step(kRoleStep, role.name);
}

Step deleteRole(const LiveRole& live) {
  JsonObject before{{"arn", live.role.arn}, {"attachedPolicies", toArray(live.policyArns)}};
  if (!live.inlinePolicies.empty()) before["inlinePolicies"] = toArray(live.inlinePolicies);
  return {Action::Delete, kRoleStep, live.role.name, std::move(before)};
}

Step createPolicy(const aws::Policy& policy) {
  return {Action::Create, kPolicyStep, policy.arn, nullptr,
          JsonObject{{"document", policy.document}, {"tags", toObject(policy.tags)}}};
}

std::optional<Step> updatePolicy(const aws::Policy& live, const aws::Policy& policy) {
  Change change;
  change.comparePolicies("document", live.document, policy.document);
  change.compareTags(live.tags, policy.tags);
  return change.step(kPolicyStep, policy.arn);
}

Step deletePolicy(const LivePolicy& live) {
  return {.action = Action::Delete,
          .type = kPolicyStep,
          .name = live.policy.arn,
          .before = JsonObject{{"document", aws::tidyPolicy(live.policy.document)}},
          .warning = live.hasOtherUsers() ? "it stays for as long as other roles have it" : ""};
}

Step createProvider(const aws::OidcProvider& provider, const std::string& configId) {
  return {.action = Action::Create,
          .type = kProviderStep,
          .name = provider.arn,
          .after =
              JsonObject{
                  {"url", provider.url}, {"clientIDs", toArray(provider.clientIds)}, {"tags", toObject(provider.tags)}},
          .address = JsonObject{{"configId", configId}}};
}

std::optional<Step> updateProvider(const aws::OidcProvider& live, const aws::OidcProvider& provider) {
  Change change;
  change.compare("clientIDs", sortedArray(live.clientIds), sortedArray(provider.clientIds));
  change.compareTags(live.tags, provider.tags);
  return change.step(kProviderStep, provider.arn);
}

Step deleteProvider(const aws::OidcProvider& live) {
  return {Action::Delete, kProviderStep, live.arn, JsonObject{{"url", live.url}}};
}

Step createConfig(const std::string& objectName) {
  return {Action::Create, kConfigStep, objectName, nullptr, JsonObject{{"managed", true}}};
}

Step deleteConfig(const ocm::OidcConfig& config) {
  return {Action::Delete, kConfigStep, config.id, JsonObject{{"issuerURL", config.issuerUrl}}};
}

std::optional<Step> updateRecord(const std::string& role, std::string_view purpose, const StringMap& from,
                                 const StringMap& to) {
  Change change;
  change.compareTags(from, to);
  std::optional<Step> step = change.step(kRecordStep, fmt::format("{} ({})", role, purpose));
  if (step) step->address = JsonObject{{"role", role}};
  return step;
}

void addBookkeeping(Step& step, const StringMap& from, const StringMap& to) {
  Change change;
  change.compareTags(from, to);
  if (const std::optional<Step> further = change.step(kRecordStep, step.name)) {
    slot(step.address, "before") = further->before;
    slot(step.address, "after") = further->after;
  }
}

Step withBookkeeping(Step step) {
  if (at(step.address, "after").is_null()) return step;
  applyMergePatch(step.before, at(step.address, "before"));
  applyMergePatch(step.after, at(step.address, "after"));
  return step;
}

Strings removedTags(const Step& step) {
  Strings keys;
  for (const auto& tag : objectAt(step.before, "tags")) {
    if (!objectAt(step.after, "tags").contains(tag.key())) keys.emplace_back(tag.key());
  }
  return keys;
}

Strings onlyIn(const Json& one, const Json& other, std::string_view field) {
  Strings items = stringsAt(one, field);
  std::erase_if(items, [kept = stringsAt(other, field)](const std::string& item) { return contains(kept, item); });
  return items;
}

void fold(const Step& planned, const Json& result, Facts& facts) {
  const Step step = withBookkeeping(planned);
  if (step.action == Action::Delete) return foldDeletion(step, facts);
  if (step.type == kRoleStep) foldRole(step, facts);
  if (step.type == kRecordStep) foldTags(step, facts.roles[textAt(step.address, "role")].role.tags);
  if (step.type == kPolicyStep) foldPolicy(step, facts.policies[step.name].policy);
  if (step.type == kProviderStep) foldProvider(step, facts);
  if (step.type == kConfigStep) foldConfig(result, facts);
}

}  // namespace davit::role_config
