#include "controllers/role_config/perform.hpp"

#include "aws/policy.hpp"
#include "controllers/role_config/steps.hpp"

namespace davit::role_config {
namespace {

using Entity = aws::IamWriter::Entity;

constexpr std::size_t kMaxSpareVersions = 4;  // Beside the default one.

bool isNameTaken(const Result<>& created) { return !created && created.error().code == aws::kEntityAlreadyExists; }

/// After a create met its name: done if it met its own first try, which has exactly the tags that it sent.
template <class Found>
Result<> acceptOwnTry(const std::optional<Found>& found, const StringMap& tags) {
  if (found && found->tags == tags) return {};
  return Error{Fault::Stale, "it appeared after davit looked"};
}

}  // namespace

Result<Json> Performer::perform(const engine::Step& step) const {
  if (step.action == engine::Action::Delete) {
    TRY(remove(step));
    return Json();
  }
  if (step.type == kConfigStep) {
    const ocm::OidcConfig config = TRY(ocm::createManagedOidcConfig(TRY(ocm_)));
    return Json(JsonObject{{"id", config.id}, {"issuerURL", config.issuerUrl}});
  }
  TRY(write(withBookkeeping(step)));
  return Json();
}

Result<> Performer::write(const engine::Step& step) const {
  const bool creates = step.action == engine::Action::Create;
  if (step.type == kRoleStep) return creates ? makeRole(step) : changeRole(step);
  if (step.type == kPolicyStep) return creates ? makePolicy(step) : changePolicy(step);
  if (step.type == kProviderStep) return creates ? makeProvider(step) : changeProvider(step);
  return changeTags(Entity::Role, textAt(step.address, "role"), step);
}

Result<> Performer::remove(const engine::Step& step) const {
  if (step.type == kRoleStep) return removeRole(step);
  if (step.type == kPolicyStep) return removePolicyIfUnused(step.name);
  if (step.type == kProviderStep) return writer_.deleteProvider(step.name);
  return ocm::deleteOidcConfig(TRY(ocm_), step.name);
}

Result<> Performer::makeRole(const engine::Step& step) const {
  const aws::Role role{.name = step.name,
                       .path = textAt(step.after, "path"),
                       .trustPolicy = at(step.after, "trustPolicy"),
                       .permissionsBoundary = textAt(step.after, "permissionsBoundary"),
                       .tags = stringMapAt(step.after, "tags")};
  const Result<> created = writer_.createRole(role);
  TRY(isNameTaken(created) ? acceptOwnTry(TRY(reader_.role(role.name)), role.tags) : created);
  return changeAttachments(step);
}

Result<> Performer::changeRole(const engine::Step& step) const {
  // The mark goes first, so that a role that is half taken over is known to be ours.
  TRY(changeTags(Entity::Role, step.name, step));
  const JsonObject& fields = objectAt(step.after);
  if (fields.contains("trustPolicy")) TRY(writer_.setTrustPolicy(step.name, at(step.after, "trustPolicy")));
  if (fields.contains("permissionsBoundary")) {
    TRY(writer_.setPermissionsBoundary(step.name, textAt(step.after, "permissionsBoundary")));
  }
  return changeAttachments(step);
}

Result<> Performer::changeAttachments(const engine::Step& step) const {
  for (const std::string& arn : onlyIn(step.after, step.before, "attachedPolicies"))
    TRY(writer_.attachPolicy(step.name, arn));
  for (const std::string& arn : onlyIn(step.before, step.after, "attachedPolicies"))
    TRY(writer_.detachPolicy(step.name, arn));
  return {};
}

Result<> Performer::removeRole(const engine::Step& step) const {
  for (const std::string& name : stringsAt(step.before, "inlinePolicies"))
    TRY(writer_.deleteInlinePolicy(step.name, name));
  TRY(changeAttachments(step));
  return writer_.deleteRole(step.name);
}

Result<> Performer::makePolicy(const engine::Step& step) const {
  const aws::Policy policy{step.name, at(step.after, "document"), stringMapAt(step.after, "tags")};
  Result<> created = writer_.createPolicy(policy);
  if (!isNameTaken(created)) return created;
  const std::optional<aws::Policy> found = TRY(reader_.policy(policy.arn));
  if (!found)
    return refused(
        "the account has a policy of that name under another path; delete it, or use a role of another name");
  // Another role config with the same shared VPC may have been quicker, and its policy serves as well.
  return aws::samePolicy(found->document, policy.document) ? Result<>() : acceptOwnTry(found, policy.tags);
}

Result<> Performer::changePolicy(const engine::Step& step) const {
  TRY(changeTags(Entity::Policy, step.name, step));
  if (!objectAt(step.after).contains("document")) return {};
  const Strings spare = TRY(reader_.sparePolicyVersions(step.name));
  if (spare.size() >= kMaxSpareVersions) TRY(writer_.deletePolicyVersion(step.name, spare.front()));
  return writer_.setPolicyDocument(step.name, at(step.after, "document"));
}

Result<> Performer::removePolicyIfUnused(const std::string& arn) const {
  // IAM's count can lag behind a detach, so a policy that seems to be in use gets a second look.
  std::optional<aws::Policy> policy = TRY(reader_.policy(arn));
  if (policy && policy->attachments > 0 && clock_.sleep(1s)) policy = TRY(reader_.policy(arn));
  if (!policy || policy->attachments > 0) return {};
  const Strings spare = TRY(reader_.sparePolicyVersions(arn));
  for (const std::string& version : spare) TRY(writer_.deletePolicyVersion(arn, version));
  return writer_.deletePolicy(arn);
}

Result<> Performer::makeProvider(const engine::Step& step) const {
  const std::string thumbprint = TRY(ocm::oidcThumbprint(TRY(ocm_), textAt(step.address, "configId")));
  const aws::OidcProvider provider{step.name,
                                   textAt(step.after, "url"),
                                   stringsAt(step.after, "clientIDs"),
                                   {thumbprint},
                                   stringMapAt(step.after, "tags")};
  const Result<> created = writer_.createProvider(provider);
  return isNameTaken(created) ? acceptOwnTry(TRY(reader_.provider(provider.arn)), provider.tags) : created;
}

Result<> Performer::changeProvider(const engine::Step& step) const {
  TRY(changeTags(Entity::Provider, step.name, step));
  for (const std::string& id : onlyIn(step.after, step.before, "clientIDs")) TRY(writer_.addClientId(step.name, id));
  for (const std::string& id : onlyIn(step.before, step.after, "clientIDs")) TRY(writer_.removeClientId(step.name, id));
  return {};
}

Result<> Performer::changeTags(Entity entity, const std::string& id, const engine::Step& step) const {
  TRY(writer_.tag(entity, id, stringMapAt(step.after, "tags")));
  return writer_.untag(entity, id, removedTags(step));
}

}  // namespace davit::role_config
