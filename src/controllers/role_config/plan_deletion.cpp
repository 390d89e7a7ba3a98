#include "base/text.hpp"
#include "controllers/role_config/plan.hpp"
#include "controllers/role_config/status.hpp"
#include "controllers/role_config/steps.hpp"

namespace davit::role_config {
namespace {

/// What still relies on the roles.
struct Users {
  Strings leaving;
  Strings conflicts;

  void add(const std::string& what, bool isLeaving, std::string_view use) {
    if (isLeaving) return leaving.push_back(what);
    conflicts.push_back(fmt::format("{} {}; delete it first, or keep the roles with the annotation {}: orphan", what,
                                    use, engine::kDeletionPolicyAnnotation));
  }
};

bool ownsConfig(const Facts& facts) {
  const bool providerIsAnothers =
      facts.provider && ownerIn(facts.provider->tags).value_or(facts.owner.id) != facts.owner.id;
  return facts.spec.isManaged() && facts.config && facts.config->managed && !providerIsAnothers;
}

bool usesIssuer(const Cluster& cluster, const Facts& facts) {
  return !facts.issuer.empty() && issuerOf(cluster.issuerUrl) == facts.issuer;
}

/// OCM's search also finds longer prefixes and other accounts, so each hit is checked against exact ARNs.
bool usesOurRoles(const Cluster& cluster, const Facts& facts) {
  return std::ranges::any_of(facts.roles, [&](const auto& named) {
    return facts.mayTouch(named.second.role) && contains(cluster.roleArns, named.second.role.arn);
  });
}

Users usersOf(const Facts& facts) {
  Users users;
  for (const Referrer& referrer : facts.referrers)
    users.add(referrer.what, referrer.leaving, "still refers to this ROSARoleConfig");
  for (const Cluster& cluster : facts.clusters) {
    if (usesOurRoles(cluster, facts)) {
      users.add("cluster " + cluster.name, cluster.leaving, "still uses these roles");
    } else if (facts.spec.isManaged() && usesIssuer(cluster, facts)) {
      users.add("cluster " + cluster.name, cluster.leaving, "still uses this OIDC config");
    }
  }
  // A cluster has instance profiles of its own, which go with it.
  if (!users.leaving.empty() || !users.conflicts.empty()) return users;
  for (const auto& [name, live] : facts.roles) {
    for (const std::string& profile : live.instanceProfiles)
      users.add("instance profile " + profile, false, "still holds IAM role " + name);
  }
  return users;
}

/// The provider of an Unmanaged config may have come to serve others.
bool providerServesOthers(const Facts& facts) {
  const auto isOthers = [&](const Cluster& cluster) {
    const auto isHere = [&](const std::string& arn) { return arn.starts_with(facts.caller.iamArn("")); };
    return usesIssuer(cluster, facts) && !usesOurRoles(cluster, facts) && !cluster.leaving &&
           std::ranges::any_of(cluster.roleArns, isHere);
  };
  return !facts.spec.isManaged() &&
         (!facts.rolesTrustingIssuer.empty() || std::ranges::any_of(facts.clusters, isOthers));
}

template <class Entity>
Entity unmarked(Entity entity) {
  std::erase_if(entity.tags, [](const auto& tag) { return tag.first.starts_with(kOurTagPrefix); });
  return entity;
}

/// Adds steps in stages, each of which waits for the last one that had any.
class Stages {
 public:
  explicit Stages(engine::Plan& plan) : plan_(plan) {}

  void add(std::optional<engine::Step> step) {
    if (!step) return;
    step->needs = previous_;
    current_.push_back(plan_.add(std::move(step)));
  }

  void next() {
    if (!current_.empty()) previous_ = std::exchange(current_, {});
  }

 private:
  engine::Plan& plan_;
  Strings previous_;
  Strings current_;
};

void addDeletions(const Facts& facts, engine::Plan& plan) {
  Stages stages(plan);
  const std::string installer = installerRoleName(facts.spec);
  const auto deleteRoles = [&](const auto& isInStage) {
    for (const auto& [name, live] : facts.roles) {
      if (facts.mayTouch(live.role) && isInStage(name)) stages.add(deleteRole(live));
    }
    stages.next();
  };
  deleteRoles([&](const std::string& name) { return !isAccountRoleName(facts.spec, name); });
  if (facts.provider && facts.mayTouch(*facts.provider)) {
    const bool stays = providerServesOthers(facts);
    if (stays) plan.notes.push_back(fmt::format("IAM OIDC provider {} stays, because others use it", facts.issuer));
    stages.add(stays ? updateProvider(*facts.provider, unmarked(*facts.provider)) : deleteProvider(*facts.provider));
    stages.next();
  }
  if (ownsConfig(facts)) stages.add(deleteConfig(*facts.config));
  stages.next();
  deleteRoles([&](const std::string& name) { return isAccountRoleName(facts.spec, name) && name != installer; });
  // It holds the record, so it goes last. The spec alone leads to the policies.
  deleteRoles([&](const std::string& name) { return name == installer; });
  for (const auto& [arn, live] : facts.policies) stages.add(retirePolicy(facts, live));
}

void addUnmarking(const Facts& facts, engine::Plan& plan) {
  Stages stages(plan);
  const auto isOurs = [&](const auto& entity) { return facts.claimOn(entity) == engine::Claim::Ours; };
  const auto unmarkRole = [&](const LiveRole& live) {
    if (facts.mayTouch(live.role)) stages.add(updateRole(live, unmarked(live.role), live.policyArns));
  };
  for (const auto& [name, live] : facts.roles) {
    if (&live != facts.installer()) unmarkRole(live);
  }
  if (facts.provider && isOurs(*facts.provider)) stages.add(updateProvider(*facts.provider, unmarked(*facts.provider)));
  for (const auto& [arn, live] : facts.policies) {
    if (isOurs(live)) stages.add(updatePolicy(live.policy, unmarked(live.policy)));
  }
  stages.next();
  if (facts.installer() != nullptr) unmarkRole(*facts.installer());
}

}  // namespace

std::optional<engine::Step> retirePolicy(const Facts& facts, const LivePolicy& live) {
  // The last of the fleet's objects to use a policy deletes it, whichever of them made it.
  const std::string fleet = facts.owner.id.substr(0, facts.owner.id.find('/') + 1);
  const bool isFleets = facts.mayTouch(live) || ownerIn(live.policy.tags).value_or("").starts_with(fleet);
  const bool mayBeLastUser = live.ourAttachments > 0 || live.policy.attachments == 0;
  if (!isFleets || !isSharedVpcPolicy(live.policy) || !mayBeLastUser) return std::nullopt;
  return deletePolicy(live);
}

engine::Plan planDeletion(const Facts& facts, TimePoint now) {
  engine::Plan plan{.status = conditionsOf(facts, Phase::Deleting), .finalizer = engine::Finalizer::Release};
  if (!facts.possibleOrphans.empty()) plan.notes.push_back(orphanNotice(facts));
  if (facts.owner.orphans) {
    addUnmarking(facts, plan);
    return plan;
  }
  addDeletions(facts, plan);
  const Users users = plan.steps.empty() ? Users() : usersOf(facts);
  if (users.leaving.empty() && users.conflicts.empty()) return plan;

  plan.finalizer = engine::Finalizer::Leave;
  plan.conflicts = users.conflicts;
  for (engine::Step& step : plan.steps) step.awaits = "nothing uses the roles";
  if (plan.conflicts.empty()) {
    plan.waitingFor = join(users.leaving, " and ") + " to be deleted";
    plan.recheckAfter = engine::pollInterval(facts.deletingSince.value_or(now), now);
    plan.status = conditionsOf(facts, Phase::Deleting, {"waiting for " + plan.waitingFor});
  } else {
    plan.status = conditionsOf(facts, Phase::DeletionFailed, plan.conflicts);
  }
  return plan;
}

}  // namespace davit::role_config
